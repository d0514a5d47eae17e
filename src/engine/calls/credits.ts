import { sql } from "kysely";
import { because } from "../../base/errors/cause.ts";
import { PalancaError } from "../../base/errors/errors.ts";
import { isTeam } from "../../base/teams.ts";
import { batched } from "../../platform/db/batched.ts";
import { whenAllStopped } from "../../platform/db/independent.ts";
import { type Params, prepared } from "../../platform/db/prepared.ts";
import type { Queries } from "../../platform/db/tables.ts";

/** Where an owner's cap is. */
export const ownersTable = (ownerId: string) => (isTeam(ownerId) ? "teams" : "users");

/** The calendar month in UTC, as `2027-01`. */
export function monthOf(at: number): string {
  const date = new Date(at);
  return `${date.getUTCFullYear()}-${String(date.getUTCMonth() + 1).padStart(2, "0")}`;
}

const spend = prepared((db, param: Params<{ userId: string; month: string; credits: number }>) => {
  const total = sql<number>`spent + ${param("credits")}`;
  const capIn = (owners: "users" | "teams") =>
    db.selectFrom(owners).select("credit_limit").where("id", "=", param("userId"));
  return db
    .updateTable("credit_totals")
    .set({ spent: total })
    .where("user_id", "=", param("userId"))
    .where("month", "=", param("month"))
    .where(total, "<=", sql<number>`coalesce(${capIn("users")}, ${capIn("teams")}, ${total})`);
});

type Charge = { userId: string; month: string; credits: number };

async function chargeOne(tx: Queries, values: Charge): Promise<boolean> {
  if ((await spend(tx, values)).numAffectedRows) return true;
  await tx
    .insertInto("credit_totals")
    .values({ user_id: values.userId, month: values.month, spent: 0 })
    .onConflict((exists) => exists.doNothing())
    .execute();
  return Boolean((await spend(tx, values)).numAffectedRows);
}

/** Charges that all fit are made as their sum. */
async function chargeMany(tx: Queries, all: Charge[]): Promise<boolean[]> {
  const sum = { ...(all[0] as Charge), credits: all.reduce((total, { credits }) => total + credits, 0) };
  const isOneRow = all.every(({ userId, month }) => userId === sum.userId && month === sum.month);
  if (isOneRow && (await chargeOne(tx, sum))) return all.map(() => true);
  return whenAllStopped(all.map((values) => chargeOne(tx, values)));
}

const chargeInBatch = batched(chargeOne, chargeMany);

/** Adds to the month's total unless that would exceed the owner's cap. The check and the sum are one statement. */
export function charge(tx: Queries, userId: string, credits: number, at: number): Promise<boolean> {
  return credits === 0 ? Promise.resolve(true) : chargeInBatch(tx, { userId, month: monthOf(at), credits });
}

export async function balance(db: Queries, userId: string) {
  const month = monthOf(Date.now());
  const { spent, credit_limit, token_limit } = await db
    .selectFrom(ownersTable(userId))
    .leftJoin("credit_totals", (join) => join.onRef("user_id", "=", "id").on("month", "=", month))
    .select(["spent", "credit_limit", "token_limit"])
    .where("id", "=", userId)
    .executeTakeFirstOrThrow();
  return { spent: spent ?? 0, limit: credit_limit, token_limit, month };
}

export function exhausted(credits: number): PalancaError {
  return new PalancaError(
    "credits_exhausted",
    because(
      "monthly_credits_exhausted",
      `This call costs ${credits} ${credits === 1 ? "credit" : "credits"}, which would pass this month's cap.`,
      { credits },
    ),
    "credits.get shows the cap. An admin can raise it with credits.set_limit.",
  );
}
