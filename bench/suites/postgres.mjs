// The same calls and runs on SQLite and on Postgres, also with a cloud disk's commits and a network between the two.
// BENCH_DATABASE_URL=postgres://… npm run bench -- postgres. It creates and drops databases, and needs a superuser.
import { join } from "node:path";
import pg from "pg";
import { activeChain, echoTool } from "../support/fixtures.mjs";
import { check, inTurns, round } from "../support/measure.mjs";
import { startPalanca, startScript } from "../support/processes.mjs";

const COMMIT_US = 2000;
const STEPS = Array(5).fill({ tool: "echo", args: { n: 1 } });

async function workOn(env, upstream) {
  const { person, assistant, stop } = await startPalanca(env);
  await echoTool(person, upstream);
  const trigger = { automation: await activeChain(person, STEPS), wait_ms: 20_000 };
  const succeeding = (send) => async () => {
    const answer = await send();
    check(answer.status === "succeeded", answer);
  };
  const calls = succeeding(() => assistant.execute("tools.call", { tool: "echo", args: { n: 1 } }));
  return { calls, runs: succeeding(() => assistant.action("workflows.trigger", trigger)), stop };
}

export default async function postgres({ upstream, seconds, report }) {
  if (!process.env.BENCH_DATABASE_URL) return report("skipped: BENCH_DATABASE_URL is not set", {});
  const direct = new URL(process.env.BENCH_DATABASE_URL);
  const admin = new pg.Client(direct.href);
  await admin.connect();
  const relay = await startScript([
    join(import.meta.dirname, "../support/slow-link.mjs"),
    direct.hostname,
    direct.port || "5432",
  ]);

  const servers = [{ title: "SQLite", ...(await workOn({}, upstream)) }];
  const setups = [
    { title: "Postgres", host: direct.host },
    { title: "Postgres, commits of 2 ms", host: direct.host, isSlowDisk: true },
    { title: "Postgres, 1 ms away", host: relay.url },
  ];
  for (const { title, host, isSlowDisk } of setups) {
    const name = `palanca_bench_${Date.now()}`;
    await admin.query(`create database ${name}`);
    // Postgres then sleeps this long before each flush of its log.
    if (isSlowDisk)
      for (const setting of [`commit_delay = ${COMMIT_US}`, "commit_siblings = 0"])
        await admin.query(`alter database ${name} set ${setting}`);
    const { href } = Object.assign(new URL(direct), { host, pathname: name });
    const env = { PALANCA_DATABASE_URL: href, PALANCA_MASTER_KEY: "a-master-key-for-the-benchmark-only" };
    servers.push({ title, name, ...(await workOn(env, upstream)) });
  }
  for (const what of ["calls", "runs"]) {
    const all = await inTurns(
      servers.map((server) => server[what]),
      seconds,
    );
    for (const [index, figures] of all.entries())
      report(`${servers[index].title}: ${what}`, { ...figures, ofSqlite: round(figures.perSecond / all[0].perSecond) });
  }
  for (const { name, stop } of servers) {
    await stop();
    if (name) await admin.query(`drop database ${name} with (force)`);
  }
  await admin.end();
}
