// What each kind of auth adds to a call, and how signing and testing grow with the body.
import { smallCalls } from "../support/beside.mjs";
import { echoTool, servePage } from "../support/fixtures.mjs";
import { check, median, rateAndLatency } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const HMAC = { type: "hmac", secret: "a-benchmark-secret", api_key: "pk_123" };
/** The largest leaves room for the rest of a request under the limit of 10 MB. */
const SIZES = { "1 KB": 1000, "1 MB": 1_000_000, "10 MB": 10_000_000 };

export default async function signing({ upstream, seconds, report }) {
  const server = await startPalanca();
  const { person, assistant } = server;
  const beside = await smallCalls(server, upstream, report);
  const token_url = await servePage(upstream, "token", "application/json", '{"access_token":"a-benchmark-token"}');
  const auths = {
    none: undefined,
    bearer: { type: "bearer", token: "a-benchmark-token" },
    oauth: { type: "oauth2_client_credentials", token_url, client_id: "bench", client_secret: "a-client-secret" },
    hmac: HMAC,
  };
  const parameters = { type: "object", properties: { n: { type: "number" }, text: { type: "string" } } };
  const call = (tool, text) => async () => {
    const answer = await assistant.action("tools.call", { tool, args: { n: 1, text } });
    check(answer.output?.body.n === 2, answer);
  };
  for (const [slug, auth] of Object.entries(auths)) {
    await echoTool(person, upstream, { slug, auth, parameters });
    report(`call with auth: ${slug}`, await rateAndLatency(call(slug), seconds / 3));
  }

  for (const [size, length] of Object.entries(SIZES)) {
    const text = "Lorem ipsum dolor 9 ".repeat(length / 20);
    const test = async () => {
      const answer = await person.action("tools.test", { tool: "hmac", args: { n: 1, text } });
      check(answer.response?.mapped.n === 2, answer);
    };
    report(`body of ${size}`, {
      bearer: await median(call("bearer", text), 3),
      hmac: await median(call("hmac", text), 3),
      tested: await median(test, 3),
    });
  }
  const large = "x".repeat(SIZES["10 MB"]);
  for (const slug of ["bearer", "hmac"])
    report(`10 MB with ${slug}, beside small calls`, await beside(call(slug, large)));
}
