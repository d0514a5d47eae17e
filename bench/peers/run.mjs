// npm run bench:peers -- [work…] [--seconds 2] [--rounds 3] [--node PATH] [--home FOLDER]
// Gives Palanca and its peers the same work, in turns, and prints a Markdown table of the ratios. Linux only.
// The peers need Node 24 (--node, unless this is one) and a C++ compiler. The first run installs 3.5 GB in --home.
import { cpus, homedir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { forSeconds, loop, middleOf, round } from "../support/measure.mjs";
import { startScript } from "../support/processes.mjs";
import executor from "./executor.mjs";
import n8n from "./n8n.mjs";
import nodeRed from "./node-red.mjs";
import palanca from "./palanca.mjs";
import { untilQuiet } from "./program.mjs";

const SERVERS = { Palanca: palanca, n8n, "Node-RED": nodeRed, executor };
const RATE = { callers: 16, figure: "perSecond", isMoreBetter: true };
const TIME = { callers: 1, figure: "p50" };

/** `targets` has, for each peer, how many times better than it Palanca should be, or null. */
const COMPARISONS = {
  call: { ...RATE, title: "MCP calls of an HTTP tool, per second", targets: { executor: 12, n8n: null } },
  five: { ...RATE, title: "runs of five HTTP steps, per second", targets: { "Node-RED": 1.5, n8n: null } },
  agent: { ...RATE, title: "agent runs with one tool call, per second", targets: { n8n: 25 } },
  computed: {
    ...RATE,
    title: "webhooks that answer with computed JSON, per second",
    targets: { n8n: 20, "Node-RED": 0.5 },
  },
  script: { ...TIME, title: "a Python call beside a JavaScript node, ms", targets: { n8n: 5 } },
  code: { ...TIME, title: "filter, map and sum 10,000 items in code, ms", targets: { n8n: 2 } },
  expression: { ...TIME, title: "the same in an expression, beside code, ms", targets: { n8n: 2 } },
  loop: { ...TIME, title: "three steps for each of 1,000 items, ms", targets: { n8n: 10 } },
  called: { ...TIME, title: "a called automation for each of 1,000 items, ms", targets: { n8n: 10 } },
  readyMs: { title: "ready to serve, ms", targets: { n8n: 10 } },
  idleMiB: { title: "idle memory, MiB", targets: { n8n: 7 } },
  installedMB: { title: "installed size, MB", targets: { n8n: 15 } },
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "2" },
    rounds: { type: "string", default: "3" },
    node: { type: "string", default: process.execPath },
    home: { type: "string", default: join(homedir(), ".cache/palanca-peers") },
  },
});
const seconds = Number(values.seconds);
const chosen = positionals.length ? positionals : Object.keys(COMPARISONS);
const unknown = chosen.find((name) => !Object.hasOwn(COMPARISONS, name));
if (unknown) {
  console.error(`There is no work "${unknown}". Choose from: ${Object.keys(COMPARISONS).join(", ")}.`);
  process.exit(2);
}

const upstream = await startScript([join(import.meta.dirname, "../support/upstream.mjs")]);
const started = new Map();
async function serverNamed(name) {
  if (!started.has(name))
    started.set(name, await SERVERS[name]({ upstream: upstream.url, node: values.node, home: values.home }));
  return started.get(name);
}

/** Sets a piece of work up on a server, warms it, and returns a function that measures it once. */
async function prepare(server, name, { callers, figure }) {
  if (!figure) return () => server[name];
  const newCaller = await server.work[name]();
  const operations = await Promise.all(Array.from({ length: callers }, newCaller));
  async function measure(duration = seconds) {
    const figures = await loop((caller) => operations[caller](), callers, forSeconds(duration));
    await untilQuiet(server.pid);
    return figures[figure];
  }
  await measure(2 * seconds);
  return measure;
}

const shown = (figure) => round(figure).toLocaleString("en");

console.log(`Node ${process.version}, ${cpus().length} cores. Bold ratios miss their target.\n`);
console.log("| work | Palanca | peer | its figure | times better | target |\n| --- | --- | --- | --- | --- | --- |");
for (const name of chosen) {
  const { title, targets, isMoreBetter } = COMPARISONS[name];
  const entrants = [];
  for (const server of ["Palanca", ...Object.keys(targets)])
    entrants.push({ server, measure: await prepare(await serverNamed(server), name, COMPARISONS[name]), figures: [] });
  for (let turn = 0; turn < Number(values.rounds); turn++)
    for (const { measure, figures } of entrants) figures.push(await measure());

  const [ours, ...peers] = entrants.map(({ server, figures }) => ({ server, figure: middleOf(figures) }));
  for (const { server, figure } of peers) {
    const ratio = round(isMoreBetter ? ours.figure / figure : figure / ours.figure);
    const cell = ratio < (targets[server] ?? 0) ? `**${ratio}**` : ratio;
    console.log(`| ${[title, shown(ours.figure), server, shown(figure), cell, targets[server] ?? ""].join(" | ")} |`);
  }
}
process.exit(0);
