// Memory as a for_each's outputs grow, switching off and resuming a large backlog, and a run behind one.
import { activeChain, echoTool, inParallel, servePage } from "../support/fixtures.mjs";
import { check, forSeconds, loop, rateAndLatency, round, timed } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const REPLY_BYTES = 110_000;
const BACKLOG = 5000;

async function outputs(url, count, report) {
  const server = await startPalanca();
  const { person } = server;
  await person.action("tools.create", { kind: "http", slug: "page", url });
  const automation = await activeChain(
    person,
    [
      { tool: "page", for_each: "trigger.input" },
      { tool: "delay", args: { ms: 0 }, if: `length(steps."1".output[].body.id) == \`${count}\`` },
    ],
    { execution_mode: "long" },
  );
  let peakMiB = 0;
  const watch = setInterval(() => (peakMiB = Math.max(peakMiB, server.rssMiB())), 50);
  let run = await person.action("workflows.trigger", { automation, input: Array(count).fill(0) });
  while (!run.finished_at) run = await person.action("runs.get", { run: run.id, wait_ms: 25_000 });
  clearInterval(watch);
  check(run.steps[1].status === "succeeded", run.error);
  const ms = Date.parse(run.finished_at) - Date.parse(run.started_at);
  report(`for_each with ${Math.round(run.steps[0].truncated.bytes / 1e6)} MB of outputs`, { ms, peakMiB });
  await server.stop();
}

async function backlog(upstream, report) {
  const { person } = await startPalanca();
  await echoTool(person, upstream);
  const steps = [
    { tool: "echo", args: { n: "{{ trigger.input }}" } },
    { type: "approval", message: "Go on?" },
  ];
  const automation = await activeChain(person, steps);
  let made = 0;
  await inParallel(BACKLOG, () => person.action("workflows.trigger", { automation, input: made++, wait_ms: 60_000 }));
  const time = async (alias, args, isRight) =>
    Math.round(
      await timed(async () => person.action(alias, { automation, ...args }).then((got) => check(isRight(got), got))),
    );
  const switchOffMs = await time("automations.deactivate", {}, ({ cancelled_runs }) => cancelled_runs === BACKLOG);
  await person.action("automations.activate", { automation });
  const resumeMs = await time("runs.resume_all", { outcomes: ["cancelled"] }, ({ resumed }) => resumed === BACKLOG);
  report(`${BACKLOG} waiting runs`, { switchOffMs, resumeMs });
}

/** How long a one-step run takes, alone and while another automation of the same user has a backlog. */
async function behindBacklog(upstream, seconds, report) {
  const server = await startPalanca();
  const { person } = server;
  await echoTool(person, upstream);
  await echoTool(person, upstream, { slug: "slow", query: "?ms=2000" });
  const [quick, slow] = [await activeChain(person, [{ tool: "echo" }]), await activeChain(person, [{ tool: "slow" }])];
  async function runQuick() {
    const run = await person.action("workflows.trigger", { automation: quick, wait_ms: 20_000 });
    check(run.status === "succeeded", run);
  }
  const usual = (await rateAndLatency(runQuick, seconds)).p50;
  await inParallel(BACKLOG, () => person.action("workflows.trigger", { automation: slow }));
  const { p50, p99 } = await loop(runQuick, 1, forSeconds(seconds));
  const { items } = await person.action("runs.list", { automation: slow, status: "queued", limit: 1 });
  check(items.length === 1, "the backlog had drained");
  report(`a run behind a backlog of ${BACKLOG}`, { usual, p50, p99, ofUsual: round(p50 / usual) });
  await server.stop();
}

export default async function backlogs({ upstream, seconds, report }) {
  const body = JSON.stringify({ id: 1, text: "x".repeat(REPLY_BYTES) });
  const url = await servePage(upstream, "reply", "application/json", body);
  for (const count of [91, 1000, 9091]) await outputs(url, count, report);
  await backlog(upstream, report);
  await behindBacklog(upstream, seconds, report);
}
