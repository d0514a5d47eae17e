import type { Call } from "../calls/call.ts";
import { LAST_ATTEMPT, moveToAttempt } from "../calls/replay.ts";

/**
 * Decides which of a skill's failed calls a retry may make anew. One that the code went on from must fail again:
 * if it succeeded this time, both it and what the code did in its place would take effect.
 */
export class Failures {
  /** `after` is how many had failed when the code asked for it, so it is the same for calls made side by side. */
  readonly #all: { id: string; after: number }[] = [];
  #final = 0;

  constructor(private readonly skill: Call) {}

  get count(): number {
    return this.#all.length;
  }

  add(id: string, after: number): void {
    this.#all.push({ id, after });
  }

  /** A call that the code asked for after this many failures has taken effect, or may have. */
  async wentOn(after: number): Promise<void> {
    const final = this.#all.slice(this.#final, after);
    this.#final += final.length;
    await this.#move(final, LAST_ATTEMPT);
  }

  /** The code ended with this call's error, so what it did meanwhile was to tidy up or to tell someone. */
  async raised(id: unknown): Promise<void> {
    const failure = this.#all.find((one) => one.id === id);
    const together = this.#all.filter(({ after }) => after === failure?.after);
    await this.#move(together, this.skill.request.attempt ?? 0);
  }

  async #move(calls: { id: string }[], attempt: number): Promise<void> {
    if (!calls.length) return;
    await this.skill.scope.journal.record(async (tx) => {
      for (const { id } of calls) await moveToAttempt(tx, { id, attempt });
    });
  }
}
