// An installation with a long history. Making every call would take minutes, so real rows are copied back in time.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Libsql from "libsql";
import pg from "pg";
import { activeChain, echoTool, inParallel } from "./fixtures.mjs";
import { startPalanca } from "./processes.mjs";
import { chat, whatsAppChannel } from "./whatsapp.mjs";

const SPAN_MS = 89 * 86_400_000;
/** Whole pages of these are the oldest rows there are, so a filter that walks the history has to walk all of it. */
const RARE_ROWS = 60;
const MESSAGES_EACH = 10;

export async function connect({ PALANCA_DATA, PALANCA_DATABASE_URL }) {
  if (!PALANCA_DATABASE_URL) {
    const db = new Libsql(join(PALANCA_DATA, "palanca.db"));
    db.exec("pragma synchronous = off; pragma cache_size = -500000");
    const query = async (text) => (text.startsWith("select") ? db.prepare(text).all() : db.exec(text));
    return { query, settle: () => query("pragma wal_checkpoint(truncate)"), close: () => db.close() };
  }
  const client = new pg.Client(PALANCA_DATABASE_URL);
  await client.connect();
  const query = async (text) => (await client.query(text)).rows;
  // Autovacuum does this in an installation that has grown by itself.
  return { query, settle: () => query("vacuum analyze"), close: () => client.end() };
}

/** Adds `count` copies of a table's last row, spread over the days that are kept. `changed` has SQL in terms of `n`. */
async function copy(db, table, count, changed) {
  const [last] = await db.query(
    `select * from ${table} order by ${table === "steps" ? "finished_at" : "seq"} desc limit 1`,
  );
  const names = Object.keys(last).filter((name) => name !== "seq");
  const earlier = (name) => name.endsWith("_at") && `${name} - (${count} - n) * ${Math.floor(SPAN_MS / count)}`;
  const values = names.map(
    (name) => ({ id: `'${table}-' || (10000000 + n)`, ...changed })[name] || earlier(name) || name,
  );
  const source = "id" in last ? `id = '${last.id}'` : `run_id = '${last.run_id}'`;
  await db.query(`with recursive counted(n) as (select cast(1 as bigint) union all select n + 1 from counted where n < ${count})
    insert into ${table} (${names}) select ${values} from (select * from ${table} where ${source} limit 1) as one cross join counted`);
}

/**
 * A server with that many calls, of which 2% failed. A fifth as many runs made some of them, and there is a session
 * and an audit entry for each hundred. `rare` names a tool, an automation, a run and a session that are long unused.
 */
export async function startWithHistory(calls, upstream, env = {}) {
  const young = await startPalanca(env);
  const { person } = young;
  const trigger = (automation) => person.action("workflows.trigger", { automation, wait_ms: 20_000 });
  await echoTool(person, upstream);
  await echoTool(person, upstream, { slug: "rare" });
  const rare = { tool: "rare", session: "rare", automation: await activeChain(person, [{ tool: "rare" }]) };
  await inParallel(RARE_ROWS, async () => {
    rare.run = (await trigger(rare.automation)).id;
    await person.action("tools.call", { tool: "rare", session: "rare" });
  });
  const automation = await activeChain(person, [{ tool: "echo", args: { n: 1 } }]);
  await trigger(automation);
  await young.stop("SIGTERM");

  const db = await connect(young.env);
  const status = "case when n % 50 = 0 then 'failed' else status end";
  await db.query(`update calls set created_at = created_at - ${SPAN_MS} where tool_slug = 'rare'`);
  await copy(db, "sessions", calls / 100, { name: "'session-' || n" });
  await copy(db, "audit", calls / 100);
  await copy(db, "runs", calls / 5, { status, session_id: "'runs-' || (10000000 + n)" });
  await copy(db, "steps", calls / 5, { run_id: "'runs-' || (10000000 + n)" });
  await copy(db, "calls", calls, {
    status,
    run_id: "case when n % 5 = 0 then 'runs-' || (10000000 + n / 5) end",
    session_id: "case when n % 10 = 1 then 'sessions-' || (10000001 + n / 100) end",
  });
  await db.settle();
  const server = await startPalanca(young.env);
  // A server sums older calls for its usage reports as they age, and this one has all of them to catch up on.
  while ((await db.query("select value from counters where name = 'usage'"))[0].value < calls * 0.9999)
    await sleep(100);
  await db.close();
  return { ...server, rare, automation };
}

/** A server with that many messages, ten to a conversation, on the channel `usual`. The channel `rare` is long unused. */
export async function startWithMessages(messages, world, env = {}) {
  const young = await startPalanca(env);
  const rare = await whatsAppChannel(young, world, "rare");
  await inParallel(RARE_ROWS, (index) => chat(world, rare, String(34_500_000_000 + index)));
  const webhook = await whatsAppChannel(young, world, "usual");
  await chat(world, webhook, "34600000000");
  await young.stop("SIGTERM");

  const db = await connect(young.env);
  await copy(db, "conversations", messages / MESSAGES_EACH, {
    key: "'key-' || n",
    alias: "null",
    run_id: "null",
    due_at: "null",
    last_seq: `last_seq + n * ${MESSAGES_EACH}`,
    status: "case when n % 50 = 0 then 'closed' else status end",
  });
  await copy(db, "messages", messages, {
    state: "'sent'",
    conversation_id: `'conversations-' || (10000001 + n / ${MESSAGES_EACH})`,
  });
  await db.settle();
  await db.close();
  const server = await startPalanca(young.env);
  return { ...server, webhook: server.url + new URL(webhook).pathname };
}
