import type { Logger } from "pino";
import { steadyNow } from "../../base/async/clock.ts";
import { Queues } from "../../base/async/queues.ts";
import { pause } from "../../base/async/retry.ts";
import { newId } from "../../base/ids.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Database } from "../../platform/db/database.ts";
import { independent } from "../../platform/db/independent.ts";
import type { Queries, Work } from "../../platform/db/tables.ts";
import type { Response } from "../../platform/egress/egress.ts";
import type { RequestProgress } from "../../platform/egress/exchange.ts";
import { ownersTable } from "../calls/credits.ts";
import { recordWithRetry } from "../calls/journal.ts";
import { Suspended } from "../calls/suspension.ts";
import { dayOf, type TokenCap, tokensUnder, tokensUsedUp } from "./caps.ts";
import { costOf, type PricedModel, type Reported } from "./prices.ts";
import type { Spender } from "./spender.ts";
import { closeLostHolds, insertRequest, settle, type UsageRow } from "./store.ts";

/** A request that is about to be sent, with the most tokens that it can use. */
export interface Planned {
  model: PricedModel;
  input: number;
  output: number;
}

/** What is known of a request once it is over. */
export interface Ending {
  progress: RequestProgress;
  reported?: Reported;
  /** The size of a reply that arrived whole. No token is shorter than a byte. */
  replyBytes?: number;
}

/** Must be called once for each request, however it ends. */
export type EndRequest = (ending: Ending) => Promise<void>;

/** What is held for an answer whose length nothing limits. */
export const USUAL_ANSWER_TOKENS = 16_384;

const FIRST_WAIT_MS = 10;
const LONGEST_WAIT_MS = 250;
/** A hold outlasts its request's timeout by this much, to leave time for recording the end. */
const GRACE_MS = 180_000;

/** Some servers fill in zeros when they have not counted. */
function isCount(reported: Reported | undefined): reported is Reported {
  const counts = [reported?.input, reported?.output, reported?.cacheRead ?? 0];
  const isValid = counts.every((count = -1) => Number.isInteger(count) && count >= 0 && count < 2 ** 32);
  return isValid && Boolean(reported?.input || reported?.output || reported?.seconds);
}

/** The row of a request that has ended, or nothing if the provider never worked on it. */
async function usedBy(row: UsageRow, planned: Planned, { progress, reported, replyBytes }: Ending) {
  if (isCount(reported)) {
    const cost = await costOf(planned.model, reported);
    return {
      ...row,
      input_tokens: reported.input,
      cached_tokens: reported.cacheRead ?? 0,
      output_tokens: reported.output,
      unreported_tokens: 0,
      cost: cost ?? 0,
      unpriced_requests: cost === undefined ? 1 : 0,
    };
  }
  if (!progress.sent || (progress.status ?? 0) >= 300) return undefined;
  return { ...row, unreported_tokens: planned.input + Math.min(planned.output, replyBytes ?? planned.output) };
}

/**
 * Counts every request to a model, and keeps them within their caps. Under a cap, a request first holds the most that
 * it can use, and may start only while what is used and held is below the cap. So however many are sent at once, only
 * the last to start can pass it.
 */
export class Meter {
  readonly #waiting = new Queues();
  readonly #monthlyCap: (ownerId: string) => Promise<number | null>;

  constructor(private readonly parts: { db: Database; settings: Settings; log: Logger; draining: AbortSignal }) {
    const { db } = parts;
    this.#monthlyCap = db.cached(async (id: string) => {
      const owner = db.read.selectFrom(ownersTable(id)).select("token_limit").where("id", "=", id);
      return (await owner.executeTakeFirst())?.token_limit ?? null;
    });
  }

  /** Resolves when the request may be sent. Throws `credits_exhausted` if a cap is used up. */
  async begin(spender: Spender, planned: Planned): Promise<EndRequest> {
    const row: UsageRow = {
      owner_id: spender.userId,
      day: dayOf(Date.now()),
      agent_id: spender.agentId ?? "",
      automation_id: spender.automationId ?? "",
      channel_id: spender.channelCap?.id ?? "",
      model: planned.model.name,
      id: newId(),
      requests: 1,
      input_tokens: 0,
      cached_tokens: 0,
      output_tokens: 0,
      unreported_tokens: planned.input + planned.output,
      cost: 0,
      unpriced_requests: 1,
      server: null,
      held_until: null,
    };
    const caps = await this.#capsOn(spender);
    if (!caps.length)
      return async (ending) => {
        const used = await usedBy(row, planned, ending);
        if (used)
          await this.#record(
            spender.journal,
            independent(spender.userId, (tx) => insertRequest(tx, used)),
          );
      };
    const { keepsOrder } = this.parts.db.backend;
    const queue = caps.map(({ id }) => id).join();
    // On SQLite holds share a commit, so they queue only for room. On Postgres each would occupy a connection meanwhile.
    const triesAtOnce = keepsOrder && !this.#waiting.isBusy(queue);
    if (!triesAtOnce || !(await this.#tryToHold(caps, row)))
      await this.#waiting.take(queue, spender, () => this.#awaitRoom(spender, caps, row));
    return async (ending) => {
      const used = await usedBy(row, planned, ending);
      // On Postgres, runs that locked the day's sum beside their owner's credits could deadlock.
      await this.#record(keepsOrder ? spender.journal : undefined, (tx) => settle(tx, row.id, used));
    };
  }

  /** Counts one request whose reply is read whole. `read` finds the provider's count in that. */
  async send(
    spender: Spender,
    planned: Planned,
    send: (progress: RequestProgress) => Promise<Response>,
    read: (reply: Response) => Promise<Reported | undefined> | Reported | undefined,
    progress: RequestProgress = { sent: false },
  ): Promise<Response> {
    const endRequest = await this.begin(spender, planned);
    const ending: Ending = { progress };
    try {
      const reply = await send(progress);
      ending.replyBytes = reply.body.length;
      if (reply.status < 300) ending.reported = await read(reply);
      return reply;
    } finally {
      await endRequest(ending);
    }
  }

  /** Always in this order, which is that of their locks. */
  async #capsOn({ userId, agentId, agentTokens, channelCap }: Spender): Promise<TokenCap[]> {
    const monthly = await this.#monthlyCap(userId);
    const caps: TokenCap[] = [];
    if (monthly !== null) caps.push({ on: "owner", id: userId, tokens: monthly });
    if (agentId && agentTokens !== undefined) caps.push({ on: "agent", id: agentId, tokens: agentTokens });
    if (channelCap) caps.push(channelCap);
    return caps;
  }

  /** In a run this goes into the commit that follows it anyway. */
  async #record(journal: Spender["journal"], work: Work): Promise<void> {
    if (!journal?.keep) await recordWithRetry(this.parts.db, work);
    else journal.keep(work).catch((err) => this.parts.log.error({ err }, "a model's usage could not be recorded"));
  }

  /** Requests in flight usually give back most of what they hold, so one that they leave no room for waits. */
  async #awaitRoom({ signal, pauseClocks, runId }: Spender, caps: TokenCap[], row: UsageRow): Promise<void> {
    const { db, draining } = this.parts;
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
      if (await this.#tryToHold(caps, row)) return;
      if (runId && draining.aborted) throw Suspended.until(steadyNow() + LONGEST_WAIT_MS, "restart");
      await closeLostHolds(db);
      await pause(waitMs, signal).finally(pauseClocks?.());
    }
  }

  /** Returns whether there was room. */
  async #tryToHold(caps: TokenCap[], row: UsageRow): Promise<boolean> {
    row.day = dayOf(Date.now());
    const result = await this.parts.db.record((tx) => this.#hold(tx, caps, row));
    if (typeof result === "object") throw tokensUsedUp(result);
    return result === "held";
  }

  /** Returns the cap that is used up, if one is. */
  async #hold(tx: Queries, caps: TokenCap[], row: UsageRow): Promise<"held" | "full" | TokenCap> {
    const { db, settings } = this.parts;
    let isFull = false;
    for (const cap of caps) {
      await db.backend.lock(tx, `tokens ${cap.id}`);
      const { used, held } = await tokensUnder(tx, cap, row.day);
      if (used >= cap.tokens) return cap;
      isFull ||= used + held >= cap.tokens;
    }
    if (isFull) return "full";
    const held_until = Date.now() + settings.limits.model_ms + GRACE_MS;
    await insertRequest(tx, { ...row, server: db.backend.server, held_until });
    return "held";
  }
}
