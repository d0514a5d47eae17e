// Calls, messages, tools and session files at the usual size and at ten times that. Two servers, one of each size, take turns,
// so that whatever else the machine does weighs on both alike.
// With BENCH_DATABASE_URL=postgres://… it makes its databases on that server, and drops them afterwards.
import pg from "pg";
import { echoTool, inParallel } from "../support/fixtures.mjs";
import { startWithHistory, startWithMessages } from "../support/history.mjs";
import { post } from "../support/http.mjs";
import { check, middleOf, round, timed } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";
import { chat, outsideWorld } from "../support/whatsapp.mjs";

const DAY_MS = 86_400_000;
const isEchoed = ({ output }) => output.body.n === 2;
const callOf = (tool) => (server) => server.assistant.execute("tools.call", { tool, args: { n: 1 } });

/** Returns `row`, which times one thing on both servers, reports it, and returns the p50 on the larger. */
function comparing(servers, report) {
  return async function row(what, target, send, isRight, { turns = 90, before } = {}) {
    const times = servers.map(() => []);
    for (let turn = 0; turn < turns; turn++) {
      for (const index of turn % 2 ? [0, 1] : [1, 0]) {
        let answer;
        await before?.(servers[index], turn);
        times[index].push(await timed(async () => (answer = await send(servers[index], turn))));
        check(isRight(answer), [what, answer]);
      }
    }
    const [usual, tenfold] = times.map((all) => middleOf(all.slice(Math.floor(turns / 3))));
    const [ratio, most] = target.of ? [tenfold / target.of, `${target.times} calls`] : [tenfold / usual, target.times];
    const verdict = ratio > target.times ? " MISSED" : "";
    report(what, { usual: round(usual), tenfold: round(tenfold), ratio: round(ratio), target: most + verdict });
    return tenfold;
  };
}

async function history(servers, report) {
  const row = comparing(servers, report);
  const target = { times: 1.3 };
  const from = (days) => new Date(Math.floor(Date.now() / DAY_MS - days) * DAY_MS).toISOString();
  const lists = (server) => {
    const { tool, run, session, automation } = server.rare;
    return [
      ["calls.list", "", {}, 50],
      ["calls.list", "usual tool", { tool: "echo" }, 50],
      ["calls.list", "rare tool", { tool }, 50],
      ["calls.list", "succeeded", { status: "succeeded" }, 50],
      ["calls.list", "failed", { status: "failed" }, 50],
      ["calls.list", "running", { status: "running" }, 0],
      ["calls.list", "rare tool, failed", { tool, status: "failed" }, 0],
      ["calls.list", "usual tool, running", { tool: "echo", status: "running" }, 0],
      ["calls.list", "run", { run }, 1],
      ["calls.list", "run, step, failed", { run, step: 1, status: "failed" }, 0],
      ["calls.list", "session", { session }, 50],
      ["calls.list", "session, usual tool", { session, tool: "echo" }, 0],
      ["calls.list", "session, failed", { session, status: "failed" }, 0],
      ["runs.list", "", {}, 50],
      ["runs.list", "usual automation", { automation: server.automation }, 50],
      ["runs.list", "rare automation", { automation }, 50],
      ["runs.list", "failed", { status: "failed" }, 50],
      ["runs.list", "waiting", { status: "waiting" }, 0],
      ["runs.list", "rare automation, failed", { automation, status: "failed" }, 0],
      ["runs.list", "usual automation, waiting", { automation: server.automation, status: "waiting" }, 0],
      ["runs.list", "session", { session }, 0],
      ["runs.list", "session, failed", { session, status: "failed" }, 0],
      ["automations.list", "", {}, 2],
      ["approvals.list", "", {}, 0],
      ["sessions.list", "", {}, 50],
      ["audit.list", "", {}, 50],
    ];
  };
  for (const [index, [alias, filter, , count]] of lists(servers[0]).entries()) {
    const send = (server) => server.assistant.action(alias, { ...lists(server)[index][2], limit: 50 });
    await row(filter ? `${alias}: ${filter}` : alias, target, send, ({ items }) => items.length === count);
  }
  for (const group_by of ["day", "tool", "agent", "automation"]) {
    const send = (server) => server.assistant.action("credits.usage", { group_by, from: from(30) });
    await row(`credits.usage: 30 days by ${group_by}`, target, send, ({ items }) => items[0].calls > 0, { turns: 30 });
  }
  await row("a call", target, callOf("echo"), isEchoed, { turns: 900 });
}

const VERBS = ["List", "Create", "Update", "Cancel", "Export"];
const THINGS = ["invoice", "customer", "order", "shipment", "ticket", "refund", "coupon", "contract", "payout", "lead"];

function toolAt(index) {
  const [verb, thing] = [VERBS[index % 5], THINGS[Math.floor(index / 5) % 10]];
  const system = `system${Math.floor(index / 50)}`;
  const description = `${verb}s one ${thing} in ${system}, by its id, and answers the record with its current state.`;
  return { slug: `${system}-${verb}-${thing}`.toLowerCase(), title: `${verb} ${thing}`, description };
}

async function tools(servers, upstream, report) {
  for (const [index, count] of [500, 5000].entries())
    await inParallel(count, (n) => echoTool(servers[index].assistant, upstream, toolAt(n)));
  const row = comparing(servers, report);
  const call = await row("a call", { times: 1.1 }, callOf(toolAt(7).slug), isEchoed, { turns: 900 });
  const searching = (query) => (server) => server.assistant.mcp("palanca_search", { query });
  const finds = (name) => (answer) => answer.results[0].name.includes(name);
  const target = { times: 10, of: call };
  const refund = [searching("cancel a refund in system3"), finds("system3-cancel-refund")];
  await row("palanca_search", target, ...refund);
  await row("palanca_search: words that every tool has", target, searching("record by its id"), finds(""));
  await row("palanca_search: the first after a change", target, ...refund, {
    turns: 15,
    before: ({ person }, turn) => person.action("tools.update", { tool: toolAt(0).slug, title: `Version ${turn}` }),
  });
  const describing = (server) => server.assistant.mcp("palanca_describe", { alias: toolAt(7).slug });
  await row("palanca_describe", target, describing, ({ kind }) => kind === "tool");
  const paged = ({ items }) => items.length === 50;
  await row("tools.list", { times: 1.3 }, (server) => server.assistant.action("tools.list", { limit: 50 }), paged);
  // A page holds up to 1,000, so the larger one is twice as long. After a change, all are looked over once.
  const accept = "application/json, text/event-stream";
  const list = ({ url, assistant }) =>
    post(`${url}/mcp/tools`, { jsonrpc: "2.0", id: 1, method: "tools/list" }, { ...assistant.headers, accept });
  const listing = [list, ({ result }) => result.tools.length >= 500];
  await row("/mcp/tools: first page", { times: 2.6 }, ...listing, { turns: 15 });
  await row("/mcp/tools: first page after a change", { times: 10 }, ...listing, {
    turns: 15,
    before: ({ person }, turn) => person.action("tools.update", { tool: toolAt(0).slug, title: `Again ${turn}` }),
  });
}

async function files(servers, report) {
  const row = comparing(servers, report);
  const session = "full";
  const write = ({ assistant }, path) => assistant.action("files.write", { session, path, text: "A note." });
  for (const [index, count] of [1000, 10_000].entries())
    await inParallel(count, (n) => write(servers[index], `notes/${n}.txt`));
  const target = { times: 1.3 };
  const doing = (alias, args) => (server, turn) => server.assistant.action(alias, { session, ...args(turn) });
  const path = (turn) => ({ path: `new/${turn}.txt` });
  await row(
    "files.write",
    target,
    (server, turn) => write(server, path(turn).path),
    ({ bytes }) => bytes === 7,
  );
  await row("files.read", target, doing("files.read", path), ({ text }) => text === "A note.");
  await row(
    "files.list",
    target,
    doing("files.list", () => ({ limit: 50 })),
    ({ items }) => items.length === 50,
  );
  await row("files.delete", target, doing("files.delete", path), ({ deleted }) => deleted);
  await row(
    "sessions.delete",
    { times: 13 },
    doing("sessions.delete", () => {}),
    ({ deleted }) => deleted,
    { turns: 1 },
  );
}

async function messages(servers, world, report) {
  const row = comparing(servers, report);
  const target = { times: 1.3 };
  const lists = [
    ["conversations.list", "all", {}, 50],
    ["conversations.list", "usual channel", { channel: "usual" }, 50],
    ["conversations.list", "rare channel", { channel: "rare" }, 50],
    ["conversations.list", "closed", { status: "closed" }, 50],
    ["conversations.list", "needs a person", { status: "needs_person" }, 0],
    ["conversations.list", "rare channel, agent", { channel: "rare", status: "agent" }, 50],
    ["conversations.list", "usual channel, needs a person", { channel: "usual", status: "needs_person" }, 0],
    ["conversations.messages", "an old one", { conversation: "conversations-10000005" }, 10],
  ];
  for (const [alias, what, args, count] of lists)
    await row(
      `${alias}: ${what}`,
      target,
      ({ person }) => person.action(alias, args),
      ({ items }) => items.length === count,
    );
  const reply = ({ webhook }, turn) => chat(world, webhook, String(34_700_000_000 + turn));
  await row("a reply", target, reply, (text) => text.startsWith("Re "));
}

export default async function growth({ upstream, report }) {
  const url = process.env.BENCH_DATABASE_URL;
  const postgres = url && new pg.Pool({ connectionString: url });
  async function onBoth(title, start, measure) {
    report(title, {});
    const names = [0, 1].map((index) => `palanca_growth_${process.pid}_${index}`);
    const servers = [];
    for (const [index, pathname] of names.entries()) {
      if (postgres) await postgres.query(`create database ${pathname}`);
      const env = postgres && {
        PALANCA_DATABASE_URL: Object.assign(new URL(url), { pathname }).href,
        PALANCA_MASTER_KEY: "a-master-key-for-the-benchmark-only",
      };
      servers.push(await start(index, env));
    }
    await measure(servers, (what, figures) => report(`  ${what}`, figures));
    for (const server of servers) await server.stop();
    if (postgres) for (const name of names) await postgres.query(`drop database ${name} with (force)`);
  }
  const fresh = (_, env) => startPalanca(env);
  const aged = (index, env) => startWithHistory([100_000, 1_000_000][index], upstream, env);
  await onBoth("history of 100,000 and 1,000,000 calls", aged, history);
  const world = await outsideWorld();
  const talkative = (index, env) => startWithMessages([100_000, 1_000_000][index], world, env);
  await onBoth("100,000 and 1,000,000 messages", talkative, (servers, inner) => messages(servers, world, inner));
  world.close();
  await onBoth("500 and 5,000 tools", fresh, (servers, inner) => tools(servers, upstream, inner));
  await onBoth("1,000 and 10,000 files in a session", fresh, files);
}
