// Many polls, and a poll that has seen many items: what they cost while nothing is new.
import { setTimeout as sleep } from "node:timers/promises";
import { activeChain, inParallel, servePage } from "../support/fixtures.mjs";
import { connect } from "../support/history.mjs";
import { idle } from "../support/idle.mjs";
import { check } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const NO_WAIT = [{ tool: "delay", args: { ms: 0 } }];
const DAY_MS = 86_400_000;

async function serverWithList(upstream, count) {
  const orders = JSON.stringify(Array.from({ length: count }, (_, id) => ({ id })));
  const url = await servePage(upstream, `orders-${count}`, "application/json", orders);
  const server = await startPalanca();
  await server.person.action("tools.create", { kind: "http", slug: "orders", url });
  return server;
}

const addPoll = ({ person }, every_ms) =>
  activeChain(person, NO_WAIT, { trigger: { type: "poll", tool: "orders", items: "body", key: "id", every_ms } });

async function manyPolls(upstream, seconds, report) {
  const server = await serverWithList(upstream, 3);
  const db = await connect(server.env);
  let total = 0;
  for (const count of [1000, 9000]) {
    await inParallel(count, () => addPoll(server, DAY_MS));
    total += count;
    while ((await db.query("select id from polls where last_ok_at is null limit 1")).length) await sleep(200);
    report(`${total} active polls, none due`, await idle(server, seconds));
  }
  db.close();
  await server.stop();
}

async function manyKeys(upstream, seconds, report) {
  const server = await serverWithList(upstream, 1000);
  const automation = await addPoll(server, 1000);
  let total = 0;
  for (const count of [100_000, 900_000]) {
    await server.stop("SIGTERM");
    const db = await connect(server.env);
    await db.query(`with recursive counted(n) as (select 1 union all select n + 1 from counted where n < ${count})
      insert into poll_keys (poll_id, hash) select id, hex(randomblob(11)) from polls cross join counted`);
    await db.settle();
    db.close();
    total += count;
    report(`1,000 items each second, ${total} seen before`, await idle(server, 3 * seconds));
    const { poll } = await server.person.action("automations.get", { automation });
    check(Date.now() - Date.parse(poll.last_ok_at) < 3000, poll);
  }
}

export default async function polls({ upstream, seconds, report }) {
  await manyPolls(upstream, seconds, report);
  await manyKeys(upstream, seconds, report);
}
