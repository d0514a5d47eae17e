import type { Kysely } from "kysely";
import { StartError } from "../../base/errors/errors.ts";
import type { Database } from "./database.ts";
import { first } from "./migrations/001-first.ts";
import { toolTests } from "./migrations/002-tool-tests.ts";
import { userTables } from "./migrations/003-tables.ts";
import { sandbox } from "./migrations/004-sandbox.ts";
import { oauth } from "./migrations/005-oauth.ts";
import { runTrace } from "./migrations/006-run-trace.ts";
import { usageDays } from "./migrations/007-usage.ts";
import { runInput } from "./migrations/008-run-input.ts";
import { liveRunsIndex } from "./migrations/009-live-runs.ts";
import { callEffects } from "./migrations/010-call-effects.ts";
import { runAttention } from "./migrations/011-run-attention.ts";
import { cachedTokens } from "./migrations/012-cached-tokens.ts";
import { skillHistory } from "./migrations/013-skill-history.ts";
import { mailLink } from "./migrations/014-mail-link.ts";
import { runNesting } from "./migrations/015-run-nesting.ts";
import { connections } from "./migrations/016-connections.ts";
import { versionReview } from "./migrations/017-version-review.ts";
import { polls } from "./migrations/018-polls.ts";
import { webhooks } from "./migrations/019-webhooks.ts";
import { stepResults } from "./migrations/020-step-results.ts";
import { keysAndCallbacks } from "./migrations/021-keys-and-callbacks.ts";
import { stepTests } from "./migrations/022-step-tests.ts";
import { knowledge } from "./migrations/023-knowledge.ts";
import { channels } from "./migrations/024-channels.ts";
import { teams } from "./migrations/025-teams.ts";
import { signIn } from "./migrations/026-sign-in.ts";
import { modelUsage } from "./migrations/027-model-usage.ts";
import { approversAndNotices } from "./migrations/028-approvers-and-notices.ts";
import { channelConversations } from "./migrations/029-channel-conversations.ts";
import type { Migration } from "./migrations/columns.ts";
import type { Queries } from "./tables.ts";

/** A released migration never changes. The schema's version is how many of these have run. */
export const MIGRATIONS: Migration[] = [
  first,
  toolTests,
  userTables,
  sandbox,
  oauth,
  runTrace,
  usageDays,
  runInput,
  liveRunsIndex,
  callEffects,
  runAttention,
  cachedTokens,
  skillHistory,
  mailLink,
  runNesting,
  connections,
  versionReview,
  polls,
  webhooks,
  stepResults,
  keysAndCallbacks,
  stepTests,
  knowledge,
  channels,
  teams,
  signIn,
  modelUsage,
  approversAndNotices,
  channelConversations,
];

export async function readMeta(db: Queries, name: string): Promise<string | undefined> {
  return (await db.selectFrom("meta").select("value").where("name", "=", name).executeTakeFirst())?.value;
}

export async function writeMeta(tx: Queries, name: string, value: string): Promise<void> {
  await tx
    .insertInto("meta")
    .values({ name, value })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
    .execute();
}

/**
 * Brings the schema up to date in one transaction, under a lock. `accept` runs first and may refuse the database,
 * which then stays as it was.
 */
export async function migrate(db: Database, accept: (tx: Queries) => Promise<void>, migrations = MIGRATIONS) {
  await db.transact(async (tx) => {
    await db.backend.lock(tx, "migrations");
    await tx.schema
      .createTable("meta")
      .ifNotExists()
      .addColumn("name", "text", (column) => column.primaryKey())
      .addColumn("value", "text", (column) => column.notNull())
      .execute();
    const version = Number((await readMeta(tx, "schema")) ?? 0);
    if (version > migrations.length) {
      throw new StartError(
        `The database was written by a newer Palanca (schema ${version}; this one knows ${migrations.length}). Upgrade Palanca.`,
      );
    }
    await accept(tx);
    if (version === migrations.length) return;
    if (version > 0) db.backend.copyBeforeMigration?.(version);
    for (const migration of migrations.slice(version))
      await migration(tx as unknown as Kysely<unknown>, db.backend.dialect);
    await writeMeta(tx, "schema", String(migrations.length));
  });
}
