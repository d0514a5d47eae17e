// Importing OpenAPI descriptions: made-up ones of two sizes, and the real ones in ../shared when that folder is there.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { smallCalls } from "../support/beside.mjs";
import { check, round, timed } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const REAL = join(import.meta.dirname, "../../../shared/data/openapi");

function madeUp(count) {
  const fields = () =>
    Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`f${n}`, { type: "string", description: `Field ${n}.` }]));
  const paths = {};
  const schemas = {};
  for (let n = 0; n < count; n++) {
    const schema = () => ({ $ref: `#/components/schemas/T${n}` });
    schemas[`T${n}`] = { type: "object", properties: { ...fields(), parent: schema() } };
    paths[`/things${n}/{id}`] = { put: { requestBody: { content: { "application/json": { schema: schema() } } } } };
  }
  return stringify({ openapi: "3.0.3", info: { title: `Things ${count}` }, paths, components: { schemas } });
}

export default async function importing({ upstream, report }) {
  const server = await startPalanca();
  const { person } = server;
  const beside = await smallCalls(server, upstream, report);

  const real = existsSync(REAL) ? readdirSync(REAL).filter((name) => /(?<!manifest)\.(json|yaml)$/.test(name)) : [];
  const sources = [
    ...real.map((name) => [name, readFileSync(join(REAL, name), "utf8")]),
    ...[200, 2000].map((count) => [`${count} made-up operations`, madeUp(count)]),
  ];
  for (const [index, [name, source]] of sources.entries()) {
    let answer;
    const run = async (prefix) => {
      answer = await person.action("tools.import", { format: "openapi", source, base_url: upstream, prefix });
      check(answer.tools.length > 0, answer.skipped);
    };
    const { ms: first, ...small } = await beside(() => run(`a${index}`));
    const again = round(await timed(() => run(`a${index}`)));
    const { tools, skipped } = answer;
    report(name, {
      KB: Math.round(source.length / 1000),
      tools: tools.length,
      skipped: skipped.length,
      first,
      again,
      ...small,
    });
    for (const { operation, reason } of skipped) report(`  ${operation}`, { reason });
  }
}
