import { z } from "zod";
import { because } from "../../../base/errors/cause.ts";
import { type ErrorBody, notFound, PalancaError } from "../../../base/errors/errors.ts";
import { isObject } from "../../../base/json/json.ts";
import { errorBody, isoTime, time } from "../../../base/schema/fields.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import type { Files } from "../../../engine/sessions/files.ts";
import type { Outputs } from "../../../engine/sessions/outputs.ts";
import { fromJsonColumn } from "../../../platform/db/columns.ts";
import type { Database } from "../../../platform/db/database.ts";
import type { Queries } from "../../../platform/db/tables.ts";
import { findRun, inputOf, type RunRow } from "../../runs/store.ts";
import { runStatus } from "../../runs/view.ts";
import { type KeepFile, readBody } from "./body/read.ts";
import type { RequestData } from "./request.ts";

// Reads an automation's recent deliveries: its webhook runs, and the log of those that started none.

export interface DeliveryServices {
  db: Database;
  files: Files;
  outputs: Outputs;
  settings: Settings;
}

type Automation = { id: string; owner_id: string };

export const deliveryView = z.object({
  id: z.string(),
  received_at: time,
  outcome: z
    .enum(["accepted", "duplicate", "handshake", "refused", "off"])
    .describe("off: it was genuine, but came while the automation was off."),
  run: z.string().nullable().describe("Its run or, for a duplicate, that of the first."),
  run_status: runStatus.nullable(),
  error: errorBody.nullable().describe("Why it was refused."),
  testable: z.boolean().describe("Its body was kept, so automations.test takes it as delivery."),
});
type DeliveryView = z.output<typeof deliveryView>;

const MAX_ACCEPTED = 20;
/** Tests and runs by hand lie between the webhook's runs. This bounds the search. */
const MAX_RUNS_READ = 200;

export async function recentDeliveries(db: Queries, { id, owner_id }: Automation): Promise<DeliveryView[]> {
  const runs = await db
    .selectFrom("runs")
    .select(["id", "created_at", "status", "trigger_type"])
    .where("automation_id", "=", id)
    .where("owner_id", "=", owner_id)
    .orderBy("seq", "desc")
    .limit(MAX_RUNS_READ)
    .execute();
  const logged = await db
    .selectFrom("deliveries")
    .select((row) => [
      "id",
      "created_at",
      "outcome",
      "run_id",
      "error",
      row.fn<number | null>("length", ["body"]).as("bytes"),
    ])
    .where("automation_id", "=", id)
    .orderBy("seq", "desc")
    .execute();
  const accepted = runs.filter(({ trigger_type }) => trigger_type === "webhook").slice(0, MAX_ACCEPTED);
  const all: DeliveryView[] = [
    ...logged.map((row) => ({
      id: row.id,
      received_at: isoTime(row.created_at),
      outcome: row.outcome,
      run: row.run_id,
      run_status: null,
      error: fromJsonColumn<ErrorBody>(row.error),
      testable: row.bytes !== null,
    })),
    ...accepted.map((run) => ({
      id: run.id,
      received_at: isoTime(run.created_at),
      outcome: "accepted" as const,
      run: run.id,
      run_status: run.status,
      error: null,
      testable: true,
    })),
  ];
  return all.sort((a, b) => Date.parse(b.received_at) - Date.parse(a.received_at));
}

/** A run's input, with each file that came with it handed to `keep` again. Files are fields, or items of a field. */
async function inputOfRun(run: RunRow, keep: KeepFile | undefined, { db, files, outputs }: DeliveryServices) {
  const input = await outputs.whole(inputOf(run));
  if (!keep || !isObject(input)) return input;
  const own = await db.read.selectFrom("files").selectAll().where("session_id", "=", run.id).execute();
  for (const value of own.length ? Object.values(input).flat() : []) {
    const file = isObject(value) && own.find(({ id }) => id === value.id);
    if (file)
      Object.assign(value, keep({ name: file.path, mediaType: file.media_type, content: await files.read(file) }));
  }
  return input;
}

/** One delivery, as a run would see it. `input` throws for one whose body was not kept. */
export async function findDelivery({ id, owner_id }: Automation, deliveryId: string, services: DeliveryServices) {
  const { db, settings } = services;
  const requestIn = (row: { request: string | null }) =>
    fromJsonColumn<RequestData>(row.request) ?? { query: {}, headers: {} };
  const run = await findRun(db.read, deliveryId);
  if (run?.automation_id === id && run.owner_id === owner_id && run.trigger_type === "webhook") {
    const input = (keep: KeepFile, copies: boolean) => inputOfRun(run, copies ? keep : undefined, services);
    return { request: requestIn(run), hasBody: true, input };
  }
  const logged = db.read.selectFrom("deliveries").selectAll().where("automation_id", "=", id);
  const row = await logged.where("id", "=", deliveryId).executeTakeFirst();
  if (!row)
    throw notFound(
      "delivery",
      deliveryId,
      because("delivery_not_found", "automations.deliveries shows those that are kept."),
    );
  const request = requestIn(row);
  async function input(keep: KeepFile) {
    if (row?.body) return readBody({ headers: request.headers, body: row.body }, settings.limits, keep);
    throw new PalancaError(
      "conflict",
      because("delivery_not_kept", "The body of this delivery was not kept."),
      "Choose one that was accepted, or one of up to 1 MB that came while the automation was off.",
    );
  }
  return { request, hasBody: row.body !== null, input };
}
