// Large runs, and fast runs beside a flood of long ones.
import { smallCalls } from "../support/beside.mjs";
import { activeChain, echoTool, inParallel } from "../support/fixtures.mjs";
import { check, forSeconds, loop, round } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

export default async function runs({ upstream, seconds, report }) {
  const server = await startPalanca();
  const { person, assistant } = server;
  await echoTool(person, upstream);
  await echoTool(person, upstream, { slug: "slow", query: "?ms=2000" });
  const trigger = async (automation, input) => {
    const run = await assistant.action("workflows.trigger", { automation, input, wait_ms: 120_000 });
    check(run.status === "succeeded", run);
  };
  const quick = await activeChain(person, [{ tool: "echo" }]);
  await loop(() => trigger(quick), 4, forSeconds(seconds));
  report("one-step run, alone", await loop(() => trigger(quick), 1, forSeconds(seconds)));

  const beside = await smallCalls(server, upstream, report);
  const each = await activeChain(person, [{ tool: "echo", args: { n: "{{ item }}" }, for_each: "trigger.input" }]);
  for (const count of [1000, 10_000]) {
    const items = Array.from({ length: count }, (_, index) => index);
    const figures = await beside(() => trigger(each, items));
    report(`for_each over ${count} items`, { ...figures, perItem: round(figures.ms / count) });
  }
  for (const megabytes of [1, 9.5]) {
    const rows = Array(megabytes * 10_000).fill({ note: "x".repeat(88) });
    report(`run with an input of ${megabytes} MB`, await beside(() => trigger(quick, { rows })));
  }
  for (const count of [20, 200]) {
    const chain = await activeChain(person, Array(count).fill({ tool: "echo" }));
    const { p50 } = await loop(() => trigger(chain), 1, forSeconds(seconds / 2));
    report(`chain of ${count} steps`, { p50, perStep: round(p50 / count) });
  }

  const heavy = await activeChain(person, Array(5).fill({ tool: "slow" }), { execution_mode: "long" });
  await inParallel(2000, () => assistant.action("workflows.trigger", { automation: heavy }));
  report("one-step run, behind 2,000 long runs", await loop(() => trigger(quick), 1, forSeconds(seconds)));
}
