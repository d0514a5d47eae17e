// Import, pages, updates, export and a live app at three sizes, and the latency of small calls meanwhile.
import { smallCalls } from "../support/beside.mjs";
import { check, forSeconds, loop, median, round, timed } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const STAGES = ["open", "stalled", "won"];
const SCRIPT = `function run({ tables, params }) {
  const counts = {};
  for (const { stage } of tables[params.table]) counts[stage] = (counts[stage] ?? 0) + 1;
  return Object.values(counts).reduce((sum, count) => sum + count);
}`;

function csvOf(rows) {
  const line = (_, n) => `Customer ${n};${STAGES[n % 3]};${n},50;${String(n % 99_999).padStart(5, "0")};31.01.2027`;
  return `name;stage;amount;zip;due\n${Array.from({ length: rows }, line).join("\n")}`;
}

export default async function tables({ upstream, seconds, report }) {
  const server = await startPalanca();
  const { action } = server.assistant;
  const checked = (alias, args, isRight) => async () => {
    const answer = await action(alias, args);
    check(isRight(answer), answer);
  };
  const beside = await smallCalls(server, upstream, report);

  for (const rows of [1000, 10_000, 100_000]) {
    const table = `rows-${rows}`;
    const size = `${rows.toLocaleString("en-US")} rows`;
    await action("tables.create", { slug: table });
    await action("apps.create", { slug: table, session: "bench", tables: [table], script: SCRIPT });
    const file = { table, format: "csv", text: csvOf(rows), replace: true };
    const heavy = {
      import: checked("tables.import", file, ({ inserted }) => inserted === rows),
      export: checked("tables.export", { table }, ({ row_count }) => row_count === rows),
      app: checked("apps.run", { app: table, params: { table } }, ({ data }) => data === rows),
    };
    for (const [what, operation] of Object.entries(heavy)) {
      const first = round(await timed(operation));
      report(`${what}, ${size}`, { first, ...(await beside(operation)) });
    }
    const last = `Customer ${rows - 1}`;
    const endsRight = ({ items }) => items.at(-1).name === last;
    const [{ id: row }] = (await action("tables.rows", { table, offset: rows / 2, limit: 1 })).items;
    report(`pages and writes, ${size}`, {
      first: await median(
        checked("tables.rows", { table, limit: 100 }, ({ items }) => items.length === 100),
        21,
      ),
      lastByOffset: await median(checked("tables.rows", { table, limit: 100, offset: rows - 100 }, endsRight), 21),
      where: await median(checked("tables.rows", { table, where: { name: last } }, endsRight)),
      update: await median(
        checked("tables.update", { table, row, values: { n: 1 } }, ({ n }) => n === 1),
        21,
      ),
      insert: await median(
        checked("tables.insert", { table, rows: [{ n: 1 }] }, ({ ids }) => ids.length === 1),
        21,
      ),
    });
  }
  const app = { app: "rows-1000", params: { table: "rows-1000" } };
  const before = server.rssMiB();
  const figures = await loop(
    checked("apps.run", app, ({ data }) => data > 1000),
    4,
    forSeconds(seconds),
  );
  report("app, 1,000 rows, four callers", { ...figures, MiBBefore: before, MiBAfter: server.rssMiB() });
}
