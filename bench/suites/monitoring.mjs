// What metrics and traces cost a call, with a collector that answers and one that hangs, and what a scrape costs.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import Database from "libsql";
import { echoTool } from "../support/fixtures.mjs";
import { check, forSeconds, loop, median, round } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const TOKEN = "a-token-for-the-benchmark";
const HISTORY = 1_000_000;

/** Copies the stopped server's first call until there are this many. */
function fillHistory(data) {
  const db = new Database(join(data, "palanca.db"));
  const names = db.prepare("select name from pragma_table_info('calls') where name not in ('seq', 'id')").pluck().all();
  db.exec(`with recursive n(i) as (select 1 union all select i + 1 from n where i < ${HISTORY})
    insert into calls (id, ${names}) select printf('copy-%07d', i), ${names} from n, (select * from calls limit 1)`);
  db.exec("pragma wal_checkpoint(truncate)");
  db.close();
}

export default async function monitoring({ upstream, seconds, report }) {
  const collector = createServer((request, response) =>
    request.resume().on("end", () => request.url.startsWith("/hangs") || response.end()),
  );
  await once(collector.listen(0, "127.0.0.1"), "listening");
  const endpoint = `http://127.0.0.1:${collector.address().port}`;
  const setUps = {
    off: {},
    metrics: { PALANCA_METRICS_TOKEN: TOKEN },
    "traces, all kept": { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint },
    "traces, 5% kept": {
      OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
      OTEL_TRACES_SAMPLER: "parentbased_traceidratio",
      OTEL_TRACES_SAMPLER_ARG: "0.05",
    },
    "traces, collector hangs": { OTEL_EXPORTER_OTLP_ENDPOINT: `${endpoint}/hangs`, PALANCA_LOG_LEVEL: "error" },
  };
  for (const [name, env] of Object.entries(setUps)) {
    const server = await startPalanca(env);
    const idleMiB = server.rssMiB();
    await echoTool(server.person, upstream);
    let calls = 0;
    async function call() {
      const answer = await server.assistant.action("tools.call", { tool: "echo", args: { n: calls++ } });
      check(answer.status === "succeeded", answer);
    }
    await loop(call, 16, () => calls < 4000);
    const [callsBefore, cpuBefore] = [calls, server.cpuMs()];
    const { perSecond } = await loop(call, 16, forSeconds(seconds));
    const cpuPerCall = round((server.cpuMs() - cpuBefore) / (calls - callsBefore));
    report(name, { perSecond, cpuPerCall, idleMiB, loadedMiB: server.rssMiB() });
    await server.stop();
    if (name !== "metrics") continue;

    fillHistory(server.env.PALANCA_DATA);
    const filled = await startPalanca(server.env);
    async function scrape() {
      const text = await (
        await fetch(`${filled.url}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } })
      ).text();
      check(text.includes("palanca_database_up 1"), text);
    }
    report(`scrape, with ${HISTORY} calls stored`, { p50: await median(scrape, 21) });
    await filled.stop();
  }
  collector.close().closeAllConnections();
}
