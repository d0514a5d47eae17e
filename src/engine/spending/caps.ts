import { type RawBuilder, sql } from "kysely";
import { because } from "../../base/errors/cause.ts";
import { PalancaError } from "../../base/errors/errors.ts";
import { DAY_MS } from "../../base/time/wall-clock.ts";
import { type Params, prepared } from "../../platform/db/prepared.ts";
import type { Queries } from "../../platform/db/tables.ts";
import { monthOf } from "../calls/credits.ts";

/** A limit on tokens: an owner's for a calendar month, or an agent's or a channel's for a day. Both are in UTC. */
export interface TokenCap {
  on: "owner" | "agent" | "channel";
  id: string;
  tokens: number;
}

export const dayOf = (at: number) => Math.floor(at / DAY_MS);

type Period = { id: string; day: number };

const tokensWhere = (which: RawBuilder<unknown>) =>
  sql<number>`cast(coalesce(sum(case when ${which} then input_tokens + output_tokens + unreported_tokens end), 0) as bigint)`;

const sumOf = (rows: (param: Params<Period>) => RawBuilder<boolean>) =>
  prepared((db, param: Params<Period>) =>
    db
      .selectFrom("model_usage")
      .select([tokensWhere(sql`server is null`).as("used"), tokensWhere(sql`server is not null`).as("held")])
      .where(rows(param)),
  );

const SUMS = {
  owner: sumOf((param) => sql`owner_id = ${param("id")} and day >= ${param("day")}`),
  agent: sumOf((param) => sql`agent_id = ${param("id")} and day = ${param("day")}`),
  // The last condition is that of the index.
  channel: sumOf((param) => sql`channel_id = ${param("id")} and day = ${param("day")} and channel_id <> ''`),
};

/** The tokens that count against a cap: those of requests that have ended, and those held for requests in flight. */
export async function tokensUnder(db: Queries, { on, id }: Omit<TokenCap, "tokens">, today = dayOf(Date.now())) {
  const day = on === "owner" ? dayOf(Date.parse(monthOf(today * DAY_MS))) : today;
  const [sums = { used: 0, held: 0 }] = (await SUMS[on](db, { id, day })).rows;
  return sums;
}

export function tokensUsedUp({ on, tokens }: TokenCap): PalancaError {
  const refusal = (cause: ReturnType<typeof because>, hint: string, limit: string) =>
    new PalancaError("credits_exhausted", cause, hint, { limit, value: tokens });
  if (on === "owner")
    return refusal(
      because("monthly_tokens_used_up", `This month's cap of ${tokens} model tokens is used up.`, { tokens }),
      "credits.get shows the cap. An admin can raise it with tokens in credits.set_limit.",
      "tokens",
    );
  if (on === "agent")
    return refusal(
      because("agent_tokens_used_up", `The agent's max_tokens_per_day (${tokens}) is used up for today.`, { tokens }),
      "It starts again at midnight UTC. The agent's owner can raise it.",
      "max_tokens_per_day",
    );
  return refusal(
    because("channel_tokens_used_up", `The channel's tokens_per_day (${tokens}) is used up for today.`, { tokens }),
    "It starts again at midnight UTC. The channel's owner can raise it.",
    "tokens_per_day",
  );
}
