import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../support/connectors.ts";
import { activeAutomation, designOf, runSteps } from "../support/define.ts";
import { hubspotApi } from "../support/hubspot.ts";
import { gate, mockApi, sleep, until } from "../support/loopback.ts";
import { Refusal } from "../support/records.ts";
import { scratchFolder, startServer } from "../support/server.ts";

// What holds for the tools of every connector, shown on Slack's.

const server = await startServer();
const { person, assistant } = server;
const TOKEN = "xoxb-4821-Qz7Lk2Vb8Xn3Rt6Wm";
const POSTED = { ok: true, channel: "C0123456789", ts: "1.2" };
const HELLO = { channel: "#sales", text: "Hello" };

async function slackThat(answer = (_request, _response): unknown => POSTED, fields = {}) {
  const api = await mockApi(answer);
  const sent = (method) => api.requests.filter(({ url }) => url === `/api/${method}`);
  return { ...(await connect(person, "slack", api.url, { token: TOKEN }, fields)), api, sent };
}

test("a connection's tools follow its operations, its slug and its sharing, and keep what an admin decided", async () => {
  const { slug: connection } = await slackThat(undefined, { operations: ["post", "history"] });
  const slugsAfter = async (fields) =>
    (await person.ok("connections.update", { connection, ...fields })).tools.map(({ slug }) => slug);
  await person.ok("tools.update", { tool: `${connection}_post`, approval: true });
  await person.refused("invalid_input", "tools.update", { tool: `${connection}_post`, description: "Other" });
  await person.refused("forbidden", "tools.delete", { tool: `${connection}_post` });
  expect(await slugsAfter({ operations: ["post", "reply"] })).toEqual([`${connection}_post`, `${connection}_reply`]);
  expect(await slugsAfter({ slug: "renamed", shared: true })).toEqual(["renamed_post", "renamed_reply"]);
  const member = await server.addUser();
  expect(await member.ok("tools.get", { tool: "renamed_post" })).toMatchObject({
    approval: true,
    title: "Slack: Post a message",
  });

  const automation = await activeAutomation(person, [{ tool: "renamed_reply", args: { ...HELLO, thread: "1.2" } }]);
  await person.refused("in_use", "connections.update", { connection: "renamed", operations: ["post"] });
  await person.refused("in_use", "connections.delete", { connection: "renamed" });
  await person.ok("automations.deactivate", { automation });
  await person.ok("automations.delete", { automation });
  await person.ok("connections.delete", { connection: "renamed" });
  await person.refused("not_found", "tools.get", { tool: "renamed_post" });
});

test("a chat obeys a token's recipients and a step's allow list", async () => {
  const { slug, sent } = await slackThat();
  const tool = `${slug}_post`;
  await assistant.refused("forbidden", "tools.call", { tool, args: HELLO });
  const trusted = await server.token(["run"], person, { recipients: ["#Sales"] });
  expect((await trusted.call(tool, HELLO)).status).toBe("succeeded");
  const step = { tool, args: { ...HELLO, channel: "{{ trigger.input.to }}" }, allow: ["#sales"] };
  expect((await runSteps(person, [step], { input: { to: "sales" } })).status).toBe("succeeded");
  expect((await runSteps(person, [step], { input: { to: "#everyone" } })).status).toBe("waiting");
  expect(sent("chat.postMessage")).toHaveLength(2);
});

test("a run waits out a 429; a write whose outcome is unknown is not sent again, and a read is", async () => {
  const statuses = [429, 200, 504, 504, 200];
  const slack = await slackThat((_, response) => {
    response.statusCode = statuses.shift();
    response.setHeader("retry-after", "0");
    return response.statusCode === 200 ? { ...POSTED, messages: [] } : {};
  });
  expect(await runSteps(person, [{ tool: `${slack.slug}_post`, args: HELLO }])).toMatchObject({
    status: "succeeded",
    credits: 1,
  });
  expect((await slack.fails("post", HELLO)).code).toBe("interrupted");
  expect(await slack.ok("history", { channel: "C0123456789" })).toEqual({ messages: [], more: false });
  expect([slack.sent("chat.postMessage").length, slack.sent("conversations.history").length]).toEqual([3, 2]);
});

test("a connection's tools share its rate limit, on every page", async () => {
  const pages = [{ response_metadata: { next_cursor: "a" } }, {}];
  const answer = ({ url }) => ({ ...POSTED, messages: [], ...(url.includes("history") && pages.shift()) });
  const slack = await slackThat(answer, { rate_limit: { requests: 1, per_ms: 200 } });
  const started = Date.now();
  await Promise.all([slack.ok("post", HELLO), slack.ok("history", { channel: "C0123456789" })]);
  expect(slack.api.requests[2].at - started).toBeGreaterThanOrEqual(400);
});

test("a revoked token pauses runs until it is replaced, and one refused request does not", async () => {
  let valid = TOKEN;
  const slack = await slackThat(({ headers, url }) =>
    headers.authorization === `Bearer ${valid}` && !url.includes("history")
      ? POSTED
      : { ok: false, error: "invalid_auth" },
  );
  const connection = slack.slug;
  expect((await slack.fails("history", { channel: "C0123456789" })).code).toBe("upstream_error");
  expect((await person.ok("connections.get", { connection })).status).toBe("connected");

  valid = "xoxb-9930-Mn4Kp8Zs1Yt5Hd7Jc";
  const { id } = await runSteps(person, [{ tool: `${connection}_post`, args: HELLO }], { wait_ms: 0 });
  const reaches = (status) => until(status, async () => (await person.ok("runs.get", { run: id })).status === status);
  await reaches("waiting");
  await person.refused("connection_required", "tools.call", { tool: `${connection}_post`, args: HELLO });
  await person.ok("connections.update", { connection, auth: { token: valid } });
  await reaches("succeeded");
  expect(slack.sent("chat.postMessage").map(({ headers }) => headers.authorization)).toEqual([
    `Bearer ${TOKEN}`,
    `Bearer ${valid}`,
  ]);
});

test("a run that waits for a sign-in goes on when the connection is given a token instead", async () => {
  const slack = await slackThat(undefined, { auth: { client_id: "a", client_secret: "cs-8Hn2Vq5Lz9Kd4Wt7" } });
  const { id } = await runSteps(person, [{ tool: `${slack.slug}_post`, args: HELLO }], { wait_ms: 0 });
  const reaches = (status) => until(status, async () => (await person.ok("runs.get", { run: id })).status === status);
  await reaches("waiting");
  await person.ok("connections.update", { connection: slack.slug, auth: { token: TOKEN } });
  await reaches("succeeded");
});

test("a refusal of the old token that arrives after it was replaced holds up no run", async () => {
  const replaced = gate();
  const slack = await slackThat(({ headers }) =>
    headers.authorization === `Bearer ${TOKEN}`
      ? replaced.opened.then(() => ({ ok: false, error: "invalid_auth" }))
      : POSTED,
  );
  const { id } = await runSteps(person, [{ tool: `${slack.slug}_post`, args: HELLO }], { wait_ms: 0 });
  await until("the request", () => slack.api.requests.length);
  await person.ok("connections.update", { connection: slack.slug, auth: { token: "xoxb-7714-Wd3Fq9Rk5Lp2Zx8Tb" } });
  await sleep(400);
  replaced.open();
  await until("the run to end", async () => (await person.ok("runs.get", { run: id })).status === "succeeded");
});

test("the review shows whom an operation reaches, and a scan sees who picks that and what it can destroy", async () => {
  const { slug, api } = await slackThat();
  const calendar = await connect(person, "google_calendar", api.url, { client_id: "a", client_secret: TOKEN });
  const create = async (...steps) =>
    (await person.ok("automations.create", designOf(steps, { trigger: { type: "webhook" } }))).id;
  const serious = async (...steps) =>
    (await person.ok("scans.run", { automation: await create(...steps) })).findings
      .filter(({ severity }) => /high|critical/.test(severity))
      .map(({ rule }) => rule);
  const post = (channel, allow) => ({
    tool: `${slug}_post`,
    args: { channel, text: "{{ trigger.input.text }}" },
    allow,
  });

  const review = await person.ok("automations.review", { automation: await create(post("#sales", ["#help"])) });
  expect(review.tools).toMatchObject([{ read_only: false, allow: ["#help", "#sales"] }]);
  expect(await serious(post("#sales", ["*"]))).toEqual([]);
  expect(await serious(post("{{ trigger.input.to }}", ["#sales"]))).toEqual([]);
  expect(await serious(post("{{ trigger.input.to }}", ["*"]))).toContain("open_recipients");
  expect(await serious({ tool: `${calendar.slug}_delete`, args: { id: "{{ trigger.input.id }}" } })).toEqual([
    "unattended_step",
  ]);
});

test("an assistant's search finds an operation that is not connected, with the link for a person", async () => {
  const member = await server.addUser();
  const { rpc } = await server.token(["read", "run"], member);
  const search = async (query) =>
    (await rpc("tools/call", { name: "palanca_search", arguments: { query } })).structuredContent;
  expect((await search("post a message to slack")).not_connected[0]).toMatchObject({
    name: "slack_post",
    url: `${server.url}/connections/new/slack`,
  });
  expect(await search("create an automation")).not.toHaveProperty("not_connected");
});

test("an export makes the same connection and tools for someone else, and applying it again changes nothing", async () => {
  const [from, to] = [await server.addUser("admin"), await server.addUser("admin")];
  const api = await mockApi(() => POSTED);
  const { slug } = await connect(from, "slack", api.url, { token: TOKEN }, { operations: ["post", "reply"] });
  await from.ok("tools.update", { tool: `${slug}_post`, slug: "announce", idempotent: true });
  await activeAutomation(from, [{ tool: "announce", args: HELLO }]);
  const { definitions } = await from.ok("config.export");
  expect(JSON.stringify(definitions)).not.toContain(TOKEN);
  const changes = async (as, given) =>
    (await as.ok("config.apply", { definitions: given })).changes.filter(({ change }) => change !== "none");
  expect(await changes(from, definitions)).toEqual([]);

  await to.ok("config.apply", { definitions, secrets: { [definitions[0].name]: TOKEN } });
  expect(await changes(to, definitions)).toEqual([]);
  expect((await to.ok("connections.get", { connection: slug })).used_by).toMatchObject([{ kind: "automation" }]);
  expect((await to.call("announce", HELLO)).status).toBe("succeeded");

  const wider = definitions
    .filter(({ type }) => type === "connection")
    .map((one) => ({ ...one, operations: ["post", "history"] }));
  await changes(to, wider);
  expect((await to.ok("connections.get", { connection: slug })).tools.map((tool) => tool.slug)).toEqual([
    "announce",
    `${slug}_history`,
  ]);
});

describe.skipIf(server.env.PALANCA_DATABASE_URL)("after a restart", () => {
  test("an operation that was killed while its write waited out a 429 goes on, and writes once", async () => {
    const api = await hubspotApi();
    let writes = 0;
    api.before = ({ method }) => {
      if (method === "POST" && ++writes === 1) throw new Refusal(429, {}, { "retry-after": "50" });
    };
    const { slug } = await connect(person, "hubspot", api.url, api.auth);
    const args = { type: "contact", properties: { email: "lead@example.org" } };
    const { id: run } = await runSteps(person, [{ tool: `${slug}_upsert`, args }], { wait_ms: 0 });
    await until("the refusal", () => writes);
    await until("its record", async () => (await person.ok("calls.list", { run })).items[0].effect === "none");
    await server.crashAndRestart();
    expect(await person.ok("runs.get", { run, wait_ms: 20_000 })).toMatchObject({ status: "succeeded", credits: 1 });
    expect([writes, api.records.contacts.length]).toEqual([2, 1]);
  });

  test("only the connectors that are asked for are loaded", async () => {
    const coverage = scratchFolder();
    await server.stop();
    await server.start({ NODE_V8_COVERAGE: coverage });
    await person.call("date_time");
    await person.ok("connectors.get", { connector: "github" });
    await server.stop();
    const read = (path) => readFileSync(path, "utf8");
    const scripts = readdirSync(coverage).flatMap((name) => JSON.parse(read(join(coverage, name))).result);
    const loaded = scripts.filter(({ url }) => /^file:.*\/dist\//.test(url)).map(({ url }) => read(new URL(url)));
    // Each connector's definition has this field once.
    expect(loaded.join().match(/\bcheckedAgainst:.{0,200}/g)).toEqual([expect.stringContaining("octokit")]);
  });
});
