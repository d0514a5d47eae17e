import type { Call } from "../calls/call.ts";
import { isStop } from "../calls/journal.ts";
import type { Pipeline } from "../calls/pipeline.ts";
import { PalancaError } from "../core/errors.ts";
import type { Database } from "../db/database.ts";
import type { Folder } from "../sandbox/folder.ts";
import type { Job, Packages, Result } from "../sandbox/job.ts";
import type { Files } from "../sessions/files.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Tables } from "../tables/tables.ts";
import { type PythonServices, runCode } from "../tools/python/run.ts";
import { servicesOf } from "./bridge.ts";
import { NestedCalls } from "./nested.ts";
import type { Reach } from "./reach.ts";
import { type Ended, findReceipt, keepReceipt } from "./receipts.ts";
import type { Skill } from "./schema.ts";
import type { Turns } from "./turns.ts";
import { WorkFolder } from "./work-folder.ts";

export interface RunParts extends PythonServices {
  db: Database;
  files: Files;
  pipeline: Pipeline;
  tables: Tables;
  turns: Turns;
}

export interface SkillRun {
  skill: Skill;
  folder: Folder;
  packages: Packages;
  task: Job["task"];
  reach: Reach;
  session: Session;
  call: Call;
}

const LAST_CHARS = 500;

async function timeFor({ skill, call }: SkillRun, { db, settings: { limits } }: RunParts): Promise<number> {
  const { runId } = call.scope;
  const run = runId && (await db.read.selectFrom("runs").select("mode").where("id", "=", runId).executeTakeFirst());
  const most = run && run.mode === "long" ? limits.long_run_ms : limits.skill_ms;
  return Math.min(skill.body.timeout_ms ?? most, most);
}

/** A script that exits with another code than 0 has failed, and still shows its output. */
function outcomeOf({ task, call }: SkillRun, { value, stdout }: Result, failure?: PalancaError): Omit<Ended, "extras"> {
  if (task.type !== "script") return { output: failure ? null : value, error: failure?.body };
  const exit_code = failure ? 1 : Number(value);
  const output = { exit_code, stdout };
  if (failure || exit_code === 0) return { output, error: failure?.body };
  // A model gets the error, and not the logs.
  const last = String(call.extras.logs).trim().slice(-LAST_CHARS).toWellFormed();
  const message = `The script exited with code ${exit_code}.${last && ` It printed last: ${last}`}`;
  return { output, error: new PalancaError("code_error", message, "Its SKILL.md says how to run it.").body };
}

async function execute(run: SkillRun, parts: RunParts): Promise<Ended> {
  const { skill, folder, packages, task, reach, session, call } = run;
  const work = new WorkFolder(session, call, parts);
  const nested = new NestedCalls(call, parts.pipeline, work.drafts);
  const job = {
    authorId: skill.ownerId,
    packages,
    task,
    timeoutMs: await timeFor(run, parts),
    memory: "skill_bytes",
    folders: { work, skill: folder },
    services: servicesOf({ call, nested, reach, network: skill.body, work, parts }),
  } as const;
  const result = await runCode(call, skill.body, job, parts);
  // A run that is set aside leaves the folder as it found it, so that its replay starts from the same files.
  const failure = await nested.settle(result.error);
  if (isStop(failure) || (failure && !(failure instanceof PalancaError))) throw failure;
  const ended = { ...outcomeOf(run, result, failure as PalancaError | undefined), extras: call.extras };
  if (!result.changes.size) return ended;
  const store = work.storing(result.changes);
  await call.scope.journal.confirm();
  return parts.db.transact(async (tx) => {
    await parts.turns.confirm(tx, session.id);
    const stored = { ...ended, extras: { ...ended.extras, files: await store(tx) } };
    await keepReceipt(tx, call, stored);
    return stored;
  });
}

/** Runs a skill when its session's turn comes, and answers its output. */
export async function runSkill(run: SkillRun, parts: RunParts): Promise<unknown> {
  const { call, session } = run;
  call.extras.files = [];
  const { output, error, extras } = await parts.turns.take(
    session.id,
    call.scope.signal,
    async () => (call.resumed && (await findReceipt(parts.db.read, call))) || execute(run, parts),
  );
  Object.assign(call.extras, extras);
  if (error) throw PalancaError.from(error).withOutput(output);
  return output;
}
