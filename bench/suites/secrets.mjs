// What scrubbing costs a user with 1 secret and with 500, on replies of three sizes.
import { createHash } from "node:crypto";
import { smallCalls } from "../support/beside.mjs";
import { echoTool, inParallel, servePage } from "../support/fixtures.mjs";
import { check, median, round, timed } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const digest = (n) => createHash("sha256").update(String(n)).digest("base64url");
const secretAt = (n) => `sk_live_${digest(n).slice(0, 32)}`;
const rows = (bytes) =>
  Array.from({ length: bytes / 100 }, (_, id) => ({
    id,
    etag: digest(-1 - id).slice(0, 20),
    note: "Shipped on Monday, and paid by the end of the month.",
  }));

export default async function secrets({ upstream, report }) {
  const server = await startPalanca();
  const { person, assistant } = server;
  const beside = await smallCalls(server, upstream, report);
  const set = (n) => person.action("secrets.set", { name: `KEY_${n}`, value: secretAt(n), hosts: ["127.0.0.1"] });
  await set(0);

  async function caller(slug, reply) {
    const url = await servePage(upstream, slug, "application/json", JSON.stringify(reply));
    await echoTool(person, upstream, { slug, url, auth: { type: "bearer", token: { secret: "KEY_0" } } });
    return async () => {
      const call = await assistant.action("tools.call", { tool: slug });
      const shown = call.truncated?.preview ?? JSON.stringify(call.output);
      check(shown.includes('"etag"') && shown.includes("••••") === "key" in reply && !shown.includes("sk_live"), call);
    };
  }
  const small = await caller("small", { rows: rows(1e3) });
  const medium = await caller("medium", { rows: rows(1e6) });
  const large = await caller("large", { rows: rows(1e7) });
  const echoing = await caller("echoing", { key: secretAt(0), rows: rows(1e7) });

  for (const count of [1, 500]) {
    await inParallel(count, set);
    const first = round(await timed(small));
    const figures = {
      first,
      "1KB": await median(small, 301),
      "1MB": await median(medium),
      "10MB": await median(large, 3),
    };
    report(`replies with ${count} ${count === 1 ? "secret" : "secrets"} set`, figures);
    report("  10 MB that echo one, beside small calls", await beside(echoing));
  }
  await echoTool(person, upstream, { slug: "another" });
  report("first call after a change of something else", { ms: round(await timed(small)) });
}
