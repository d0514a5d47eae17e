// Many active schedules and many sleeping runs: what they cost while idle, and whether any tick is missed.
import { setTimeout as sleep } from "node:timers/promises";
import { activeChain, inParallel } from "../support/fixtures.mjs";
import { idle } from "../support/idle.mjs";
import { check } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const MINUTE = 60_000;
const NO_WAIT = [{ tool: "delay", args: { ms: 0 } }];

async function ticksBetween({ assistant }, from, to) {
  const runs = [];
  let cursor;
  do {
    const page = await assistant.action("runs.list", { limit: 500, cursor });
    runs.push(
      ...page.items.filter(
        ({ trigger }) => Date.parse(trigger.scheduled_for) >= from && Date.parse(trigger.scheduled_for) < to,
      ),
    );
    cursor = Date.parse(page.items.at(-1).created_at) >= from && page.next_cursor;
  } while (cursor);
  return runs;
}

export default async function schedules({ seconds, report }) {
  const daily = await startPalanca();
  const hour = (new Date().getUTCHours() + 12) % 24;
  for (const [count, total] of [
    [1000, "1,000"],
    [9000, "10,000"],
  ]) {
    await inParallel(count, (index) =>
      activeChain(daily.person, NO_WAIT, {
        trigger: { type: "cron", cron: `${index % 60} ${hour} * * *`, timezone: "UTC" },
      }),
    );
    report(`${total} active schedules, none due`, await idle(daily, seconds));
  }

  const sleepers = await startPalanca();
  const automation = await activeChain(sleepers.person, [{ tool: "delay", args: { ms: 86_400_000 } }]);
  for (const [count, total] of [
    [10_000, "10,000"],
    [90_000, "100,000"],
  ]) {
    await inParallel(count, () => sleepers.assistant.action("workflows.trigger", { automation }));
    while ((await sleepers.assistant.action("runs.list", { status: "queued", limit: 1 })).items.length)
      await sleep(200);
    report(`${total} sleeping runs`, { afterLoadMiB: sleepers.rssMiB(), ...(await idle(sleepers, seconds)) });
  }

  // All at the same instant, which is the hardest case and what "every minute" or "at 09:00" really gives.
  const busy = await startPalanca();
  await inParallel(10_000, () =>
    activeChain(busy.person, NO_WAIT, { trigger: { type: "cron", cron: "* * * * *", timezone: "America/Santiago" } }),
  );
  const minute = Math.ceil(Date.now() / MINUTE) * MINUTE;
  await sleep(minute + 30_000 - Date.now());
  const runs = await ticksBetween(busy, minute, minute + MINUTE);
  check(new Set(runs.map((run) => run.automation)).size === runs.length, "a tick ran twice");
  const lastEnd = Math.max(...runs.map(({ finished_at }) => Date.parse(finished_at) - minute));
  report("10,000 schedules due in the same second", {
    missed: 10_000 - runs.filter(({ status }) => status === "succeeded").length,
    lastEndedAfter: lastEnd,
  });
}
