// An HTTP tool whose request and reply grow together, beside the same exchange with no Palanca between, and what small
// calls wait meanwhile.
import { smallCalls } from "../support/beside.mjs";
import { echoTool, servePage } from "../support/fixtures.mjs";
import { post } from "../support/http.mjs";
import { check, median } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const SIZES = { "1 KB": 1e3, "1 MB": 1e6, "10 MB": 1e7 };
const row = (id) => ({ id: 1_000_000 + id, name: "Señora Muñoz & hijos", note: "x".repeat(44) });
const SHAPES = {
  text: (bytes) => "Señora Muñoz & hijo".repeat(bytes / 21),
  rows: (bytes) => Array.from({ length: bytes / 100 }, (_, id) => row(id)),
};

export default async function httpTools({ upstream, report }) {
  const server = await startPalanca();
  const { person, assistant } = server;
  const beside = await smallCalls(server, upstream, report);

  async function define(slug, args, data, fields) {
    const reply = JSON.stringify(args);
    const url = await servePage(upstream, slug, "application/json", reply);
    const auth = { type: "bearer", token: "a-token-to-scrub-for" };
    await echoTool(person, upstream, {
      slug,
      url,
      auth,
      parameters: { type: "object", properties: { data } },
      ...fields,
    });
    const through = (door) => async () => {
      const { status, output, truncated } = await assistant[door]("tools.call", { tool: slug, args });
      const isWhole = truncated ? truncated.bytes > reply.length : output.body.data.length === args.data.length;
      check(status === "succeeded" && isWhole, status);
    };
    return { url, http: through("action"), mcp: through("execute") };
  }

  for (const [shape, body] of [
    ["text", "json"],
    ["rows", "json"],
    ["text", "multipart"],
  ]) {
    for (const [size, bytes] of Object.entries(SIZES)) {
      const args = { data: SHAPES[shape](bytes) };
      const { url, http, mcp } = await define(`${shape}-${body}-${bytes}`, args, {}, { body });
      const runs = bytes < 1e6 ? 101 : 3;
      const direct = await median(() => post(url, args), runs);
      report(`${size} of ${shape} each way, ${body} body`, {
        http: await median(http, runs),
        mcp: await median(mcp, runs),
        direct,
      });
      if (bytes === 1e7) report("  beside small calls", await beside(http));
    }
  }

  const fields = { id: { type: "integer" }, name: { type: "string", pattern: "^\\S+ \\S+ & \\w+$" } };
  const strict = { type: "array", uniqueItems: true, items: { type: "object", properties: fields } };
  const { http } = await define("strict", { data: SHAPES.rows(1e7) }, strict);
  report("10 MB of rows, unique and with a pattern", await beside(http));
}
