// Twenty runs of five slow steps, and `kill -9` while all of them are inside the third.
import { setTimeout as sleep } from "node:timers/promises";
import { activeChain, echoTool } from "../support/fixtures.mjs";
import { round, timed } from "../support/measure.mjs";
import { callerOf, startPalanca } from "../support/processes.mjs";

const RUNS = 20;

export default async function crash({ upstream, report }) {
  for (const idempotent of [true, false]) {
    const first = await startPalanca();
    await echoTool(first.person, upstream, { idempotent, query: "?ms=1000" });
    const automation = await activeChain(first.person, Array(5).fill({ tool: "echo" }));
    const start = () => first.assistant.action("workflows.trigger", { automation });
    const started = await Promise.all(Array.from({ length: RUNS }, start));
    while ((await first.assistant.action("credits.get")).spent < RUNS * 3) await sleep(20);
    await first.stop("SIGKILL");

    let runs;
    let assistant;
    const ms = await timed(async () => {
      assistant = callerOf((await startPalanca(first.env)).url, first.assistant.headers);
      runs = await Promise.all(started.map(({ id }) => assistant.action("runs.get", { run: id, wait_ms: 30_000 })));
    });
    report(`${RUNS} runs, killed in ${idempotent ? "an idempotent" : "a plain"} POST`, {
      succeeded: runs.filter(({ status }) => status === "succeeded").length,
      interrupted: runs.filter(({ error }) => error?.code === "interrupted").length,
      credits: (await assistant.action("credits.get")).spent,
      ended: round(ms),
    });
  }
}
