// Each built-in tool at three sizes, and the latency of a small call while a large one is handled.
import { once } from "node:events";
import { SMTPServer } from "smtp-server";
import { smallCalls } from "../support/beside.mjs";
import { servePage } from "../support/fixtures.mjs";
import { check, median } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

/** The largest leaves room for JSON's escapes under the limit of a request body. */
const SIZES = { "1KB": 1000, "1MB": 1e6, "10MB": 9.5e6 };

const PARAGRAPH = "La cosecha llegó temprano este año, y la bodega está llena. Nadie recuerda un verano tan seco.\n\n";
const times = (bytes, each, make) => Array.from({ length: Math.ceil(bytes / each) }, (_, index) => make(index));
const paragraphs = (bytes) => times(bytes, 103, () => PARAGRAPH);
const rows = (bytes) => times(bytes, 110, (id) => ({ id, note: PARAGRAPH.slice(0, 78) }));
const section = (index) =>
  `<h2>Part ${index}</h2><p>${PARAGRAPH} See <a href="/notes/${index}">the <b>notes</b></a>.</p><ul><li>One<li>Two</ul>`;
const page = (bytes) =>
  `<title>Harvest</title><nav><a href="/">Home</a></nav><main>${times(bytes, 205, section).join("")}</main>`;

async function startMailSink() {
  const onData = (stream, _, done) => stream.resume().on("end", done);
  const sink = new SMTPServer({ disabledCommands: ["AUTH", "STARTTLS"], disableReverseLookup: true, onData });
  await once(sink.listen(0, "127.0.0.1"), "listening");
  return sink;
}

export default async function builtins({ upstream, report }) {
  const server = await startPalanca({ PALANCA_ALLOW_HOSTS: new URL(upstream).host });
  const { person, assistant } = server;
  const sink = await startMailSink();
  await person.action("mail.configure", {
    host: "127.0.0.1",
    port: sink.server.address().port,
    from: "bot@example.com",
  });

  const caller = (tool, args, expected) => async () => {
    const call = await assistant.action("tools.call", { tool, args });
    check(
      call.status === "succeeded" && (call.truncated?.preview ?? JSON.stringify(call.output)).includes(expected),
      call,
    );
  };
  const served = async (type, body) => ({ url: await servePage(upstream, "builtins", type, body) });
  /** By tool: the arguments for a size, and what the output must hold. */
  const cases = {
    http_request: [(bytes) => served("application/json", JSON.stringify(rows(bytes))), '"body":[{"id":0,'],
    web_scrape: [(bytes) => served("text/html", page(bytes)), '"content":"## Part 0'],
    json_parse: [(bytes) => ({ text: JSON.stringify(rows(bytes)) }), '"value":[{"id":0,'],
    json_stringify: [(bytes) => ({ value: rows(bytes), indent: 2 }), '"text":"[\\n  {'],
    text_split: [(bytes) => ({ text: paragraphs(bytes).join(""), chunk_size: 500, overlap: 50 }), 'seco.\\n\\n","'],
    text_join: [(bytes) => ({ parts: paragraphs(bytes) }), "seco.\\n\\n\\nLa"],
    send_email: [
      (bytes) => ({ to: "bench@example.com", subject: "Harvest", text: paragraphs(bytes).join("") }),
      '"accepted":["bench',
    ],
  };

  const beside = await smallCalls(server, upstream, report);
  for (const [tool, [argsOf, expected]] of Object.entries(cases)) {
    const figures = {};
    for (const [name, bytes] of Object.entries(SIZES)) {
      const call = caller(tool, await argsOf(bytes), expected);
      const { ms, ...small } = bytes > 1e6 ? await beside(call) : { ms: await median(call, bytes > 1000 ? 3 : 9) };
      Object.assign(figures, { [name]: ms }, small);
    }
    report(tool, figures);
  }
  const date = { value: "2026-04-04T12:00", timezone: "America/Santiago", add: "P1D" };
  report("date_time", { p50: await median(caller("date_time", date, "2026-04-05T12:00:00-04:00"), 101) });
  report("delay of 0 ms", { p50: await median(caller("delay", { ms: 0 }, '"waited_ms":0'), 101) });
  sink.close();
}
