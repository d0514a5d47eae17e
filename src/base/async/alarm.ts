import type { Logger } from "pino";
import { onClockJump } from "./clock.ts";

/** Timers drift from the clock, and overflow after 24 days. */
const MAX_SLEEP_MS = 60_000;
const RETRY_MS = 1000;

/**
 * One timer for any number of stored deadlines. `ring` does whatever is due and returns the next deadline, or null. It
 * never runs twice at once, and is retried when it fails.
 */
export class Alarm {
  #due = Number.POSITIVE_INFINITY;
  #cancel = () => {};
  #ringing: Promise<void> | undefined;
  #stopped = false;
  /** A jump of the clock changes what is due, so check again. */
  readonly #stopWatching = onClockJump(() => this.ringBy(0));

  constructor(
    private readonly ring: () => Promise<number | null>,
    private readonly log: Logger,
    /** The clock that the deadlines are on. */
    private readonly now = () => Date.now(),
  ) {}

  /** Makes it ring at `at` or sooner. */
  ringBy(at: number): void {
    if (at >= this.#due) return;
    this.#due = at;
    this.#arm();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#stopWatching();
    this.#cancel();
    await this.#ringing;
  }

  #arm(): void {
    this.#cancel();
    if (this.#stopped || this.#ringing || this.#due === Number.POSITIVE_INFINITY) return;
    const fire = () => {
      if (this.now() < this.#due) this.#arm();
      else this.#ringing = this.#run();
    };
    const wait = Math.min(this.#due - this.now(), MAX_SLEEP_MS);
    // A timer takes at least a millisecond.
    if (wait > 0) this.#cancel = clearTimeout.bind(null, setTimeout(fire, wait));
    else this.#cancel = clearImmediate.bind(null, setImmediate(fire));
  }

  async #run(): Promise<void> {
    this.#due = Number.POSITIVE_INFINITY;
    const next = await this.ring().catch((err) => {
      this.log.error({ err }, "timed work failed and will be tried again");
      return this.now() + RETRY_MS;
    });
    this.#due = Math.min(this.#due, next ?? Number.POSITIVE_INFINITY);
    this.#ringing = undefined;
    this.#arm();
  }
}
