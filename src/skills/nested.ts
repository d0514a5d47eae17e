import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import type { Call, CallRequest, Scope } from "../calls/call.ts";
import { type Grant, grantOfList } from "../calls/grant.ts";
import { allSettled, type Journal, Suspended } from "../calls/journal.ts";
import { errorOf, type Outcome, outputOf } from "../calls/outcome.ts";
import type { Pipeline } from "../calls/pipeline.ts";
import type { CallRow } from "../calls/store.ts";
import type { Tool } from "../calls/tool.ts";
import { PalancaError } from "../core/errors.ts";
import { childId } from "../core/ids.ts";
import { type JsonObject, toJson } from "../core/json.ts";
import { lazy } from "../core/lazy.ts";
import { EndJob } from "../sandbox/job.ts";
import { defineBuiltin, PURE } from "../tools/builtin/builtin.ts";
import { freeTool } from "../tools/free-tool.ts";
import { fingerprint } from "../tools/python/fingerprint.ts";
import { Failures } from "./failures.ts";

export interface Granted {
  tool: Tool;
  grant: Grant;
}

/** A call as the code asked for it. */
export interface Wanted {
  /** What the code called it, which a rename does not change. */
  name: string;
  args: JsonObject;
  /** What to call, or to go on with when there is a record. It throws to refuse. */
  find(record: CallRow | undefined): Granted & { args?: JsonObject };
}

export const NO_GRANT = grantOfList();

const refusedCall = defineBuiltin({
  ...PURE,
  // A record that a crash left open must never be finished by the tool that was asked for.
  repeatable: false,
  slug: "palanca_refused_call",
  title: "A refused call",
  description: "A skill's call that was refused before it started.",
  args: z.object({ name: z.string() }),
  prepare: (_, __, why: PalancaError) => () => Promise.reject(why),
});

/** Stands in for a tool: it sends nothing, costs nothing, and fails with this error. */
export const refusing = (why: PalancaError): Granted => ({ tool: freeTool(refusedCall, why), grant: NO_GRANT });

const ENDED = new PalancaError("cancelled", "The skill ended while this call was waiting.", "Wait for less.");

/** The skill's journal, except that a wait ends when the skill does. */
function until(over: Promise<never>, journal: Journal): Journal {
  return {
    begin: (credits, work) => journal.begin(credits, work),
    record: (work) => journal.record(work),
    confirm: () => journal.confirm(),
    sleepUntil: (at) => Promise.race([journal.sleepUntil(at), over]),
  };
}

/** A replay of many finished calls reads without ever waiting, which would keep others out. */
export const CALLS_PER_TURN = 50;
/** Replies that are not recorded yet are held in memory, up to this much. */
const MOST_HELD_CHARS = 64 * 1024 * 1024;
const CHARS_PER_READ = 4096;

/**
 * The calls that one run of a skill makes. Each has an id that follows from its name, its arguments and how many such
 * came before it, so when the skill runs again the pipeline answers from the record.
 */
export class NestedCalls {
  readonly #occurrences = new Map<string, number>();
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #stops: unknown[] = [];
  readonly #failures: Failures;
  readonly #scope: Scope;
  readonly #isReplay: boolean;
  /** Reads that have an answer and no record. */
  readonly #held: (() => Promise<unknown>)[] = [];
  #heldChars = 0;
  #recording = Promise.resolve();
  #isOver = false;
  #end!: (why: PalancaError) => void;

  constructor(
    private readonly parent: Call,
    private readonly pipeline: Pipeline,
    drafts: Scope["drafts"],
  ) {
    const { scope, id, resumed, request } = parent;
    const over = new Promise<never>((_, reject) => {
      this.#end = reject;
    });
    over.catch(() => {});
    const journal = until(over, scope.journal);
    this.#scope = { ...scope, rootId: scope.rootId ?? id, depth: scope.depth + 1, lenient: false, journal, drafts };
    this.#isReplay = resumed || id !== request.id;
    this.#failures = new Failures(parent);
  }

  call(wanted: Wanted): Promise<unknown> {
    return this.#call(wanted, this.#nextId(wanted), this.#recordReads());
  }

  /** Gives calls that go side by side their places, and answers the functions that make them. */
  plan(all: Wanted[]): (() => Promise<unknown>)[] {
    const ready = lazy(() => this.#recordReads());
    return all.map((wanted) => {
      const id = this.#nextId(wanted);
      return () => this.#call(wanted, id, ready());
    });
  }

  /**
   * A call that changes nothing, whose tool answers what `once` does. It is recorded only before the next call that
   * may change something. Until then nothing has come of it, and a replay may as well read afresh.
   */
  async read(wanted: Wanted, once: () => Promise<unknown>): Promise<unknown> {
    const id = this.#nextId(wanted);
    const after = this.#failures.count;
    const record = () => this.#make(wanted, id).then((outcome) => this.#noted(outcome, after));
    if (await this.#recordOf(id)) return this.#track(record().then(outputOf));
    const output = await once().catch((error) => error?.output);
    this.#held.push(record);
    this.#heldChars += CHARS_PER_READ + toJson(output ?? null).length;
    if (this.#heldChars > MOST_HELD_CHARS && !this.#isOver) await this.#track(this.#recordReads());
    return once();
  }

  /** Answers how many calls have failed so far, those reads included. */
  async #recordReads(): Promise<number> {
    const held = this.#held.splice(0);
    this.#heldChars = 0;
    this.#recording = this.#recording.then(async () => {
      while (held.length) {
        await allSettled(held.splice(0, CALLS_PER_TURN).map((record) => record()));
        if (held.length) await nextTurn();
      }
    });
    await this.#recording;
    return this.#failures.count;
  }

  /** A retried skill is a new call, so ids derive from the request's id, which is the same in every attempt. */
  #nextId({ name, args }: Wanted): string {
    const same = `${name}/${fingerprint(args)}`;
    const before = this.#occurrences.get(same) ?? 0;
    this.#occurrences.set(same, before + 1);
    return childId(this.parent.request.id, `${same}/${before}`);
  }

  #call(wanted: Wanted, id: string, failedBefore: Promise<number>): Promise<unknown> {
    const made = failedBefore.then(async (after) => {
      const outcome = this.#noted(await this.#make(wanted, id), after);
      const { row, value } = outcome;
      const error = errorOf(row);
      if (row.status === "succeeded" || error?.code === "interrupted") await this.#failures.wentOn(after);
      if (!error) return outputOf(outcome);
      throw PalancaError.from({ ...error, details: { ...error.details, call: row.id } }).withOutput(value);
    });
    return this.#track(made);
  }

  #noted(outcome: Outcome, after: number): Outcome {
    const error = errorOf(outcome.row);
    if (error && error.code !== "interrupted") this.#failures.add(outcome.row.id, after);
    return outcome;
  }

  #track<T>(work: Promise<T>): Promise<T> {
    const tracked = work.catch((error) => this.#judge(error)).finally(() => this.#underWay.delete(tracked));
    this.#underWay.add(tracked);
    return tracked;
  }

  async #recordOf(id: string): Promise<CallRow | undefined> {
    return this.#isReplay ? this.pipeline.recordOf({ id, attempt: this.parent.request.attempt }) : undefined;
  }

  async #make({ name, args, find }: Wanted, id: string): Promise<Outcome> {
    const { place = "skill", attempt } = this.parent.request;
    const record = await this.#recordOf(id);
    const common = { id, scope: this.#scope, replay: this.#isReplay, attempt };
    const start = (what: Pick<CallRequest, "tool" | "grant" | "args">) =>
      this.pipeline.start({ ...what, ...common, place: `${place}/${what.tool.slug}` });
    try {
      return (await start({ args, ...find(record) })).done;
    } catch (error) {
      if (!(error instanceof PalancaError) || record || this.#scope.signal?.aborted) throw error;
      // The code may go on from a refusal, so a replay must meet it too, even if its cause has gone.
      return (await start({ ...refusing(error), args: { name } })).done;
    }
  }

  /** The code may handle a failure, but not a wait, and it does not get to try an interrupted call again. */
  #judge(error: unknown): never {
    const mayHandle = error instanceof PalancaError && error.code !== "interrupted" && !this.#scope.signal?.aborted;
    if (mayHandle) throw error;
    this.#stops.push(error);
    throw new EndJob(error);
  }

  /**
   * Waits for the calls in flight, so that none goes unrecorded. Answers what stops the skill: one of those, or else
   * the error that the code ended with.
   */
  async settle(raised: unknown): Promise<unknown> {
    this.#isOver = true;
    this.#end(ENDED);
    await Promise.allSettled(this.#underWay);
    const stops = this.#stops;
    if (stops.length)
      return stops.find((stop) => !(stop instanceof Suspended)) ?? Suspended.soonest(stops as Suspended[]);
    if (raised instanceof PalancaError) await this.#failures.raised(raised.details?.call);
    return raised;
  }
}
