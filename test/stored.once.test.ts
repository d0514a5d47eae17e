import { createHmac } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { parseJson } from "../src/core/json.ts";
import { readSettings } from "../src/core/settings.ts";
import { readBatches } from "../src/upkeep/backup/archive.ts";
import { OWN_URL, startOutside } from "./fixtures/outside.ts";
import { clientFor } from "./support/client.ts";
import { httpTool } from "./support/define.ts";
import { examplesOf } from "./support/docs.ts";
import { freePort } from "./support/loopback.ts";
import { createDatabase } from "./support/postgres.ts";
import { ADMIN, runCommand, scratchFolder, startProcess } from "./support/server.ts";
import { terminalFor } from "./support/shell.ts";

// The data folders and backups that releases left behind, opened by this one. fixtures/make.ts stores them.

const FIXTURES = join(import.meta.dirname, "fixtures");
const RELEASES = readdirSync(FIXTURES).filter((name) => /^\d/.test(name));
const { TEST_POSTGRES_URL } = process.env;

let outside;
beforeAll(async () => {
  outside = await startOutside();
});

async function start(env) {
  const server = await startProcess("serve", { ...env, PALANCA_URL: OWN_URL, PALANCA_PORT: String(await freePort()) });
  const bearing = (token) => clientFor(server.url, { authorization: `Bearer ${token}` });
  const withCookie = (cookie) => clientFor(server.url, { origin: OWN_URL, cookie });
  const { headers } = await withCookie("").post("/api/auth/sign-in/email", ADMIN);
  return Object.assign(server, { bearing, withCookie, person: withCookie(headers.getSetCookie()[0].split(";")[0]) });
}

/** Uses each kind of thing for real, with the credentials that were stored, and adds new rows. */
async function useEverything(server, made) {
  const { api, model, mcp, smtp } = outside;
  const { person } = server;
  const assistant = server.bearing(made.token);
  await server.bearing(made.revoked).refused("unauthenticated", "users.me");
  await server.bearing(made.oauth.access_token).ok("users.me");
  const body = new URLSearchParams({ grant_type: "refresh_token", ...made.oauth.refresh });
  const renewed = await (await fetch(`${server.url}/oauth2/token`, { method: "POST", body })).json();
  await server.bearing(renewed.access_token).ok("users.me");

  const sent = api.requests.length;
  expect((await assistant.call("pay", {}, { idempotency_key: "order-1" })).output.body).toEqual({ paid: true });
  expect(api.requests).toHaveLength(sent);
  const paid = await assistant.call("pay", { amount: 5 });
  expect(api.requests[sent].headers).toMatchObject({
    authorization: "Bearer the-literal-secret",
    "x-key": "the-named-secret",
  });
  expect((await person.ok("calls.list")).items[0].id).toBe(paid.id);
  const [large] = (await person.ok("calls.list", { tool: "large" })).items;
  expect((await (await person.get(new URL(large.truncated.file.url).pathname)).json()).body).toBe("é".repeat(40_000));

  await assistant.call("crm_greet");
  expect(mcp.requests.at(-1).headers.authorization).toBe("Bearer the-crm-key");
  await person.call("send_email", { to: ADMIN.email, subject: "Hi", text: "Hi" });
  expect(smtp.signIns.splice(0)[0].password).toBe("the-mail-password");
  expect((await assistant.call("triple", { n: 5 })).output).toBe(15);
  expect((await assistant.ok("skills.run", { skill: "enrich", session: "work", table_ids: ["deals"] })).output).toBe(
    12,
  );
  expect((await assistant.ok("apps.run", { app: "count" })).data).toBe(4);
  expect((await assistant.ok("agents.run", { agent: "clerk", session: "work", message: "And?" })).output).toBe(
    "It is paid.",
  );
  expect(model.requests.at(-1)).toMatchObject({
    headers: { authorization: "Bearer the-model-key" },
    body: expect.stringContaining("Pay the first order"),
  });

  await person.call((await person.ok("proposals.adopt", { proposal: made.proposal })).slug);
  expect(api.requests.at(-1).headers.authorization).toBe("Bearer the-proposed-key");
  await person.ok("automations.activate", { automation: made.hooked });
  const headers = { "x-signature": createHmac("sha256", "the-hook-secret").update("{}").digest("hex") };
  expect((await fetch(server.url + made.hook, { method: "POST", body: "{}", headers })).status).toBe(202);
  await httpTool(person, api.url);
  await person.ok("users.create", { email: "new@example.com", password: ADMIN.password, role: "member" });
}

/** The run has paid once and waits to pay again. Only the second payment may be sent. */
async function approveWaitingRun({ person }, run) {
  const sent = outside.api.requests.length;
  const [approval] = (await person.ok("approvals.list", { run, status: "pending" })).items;
  await person.ok("approvals.decide", { approval: approval.id, approve: true });
  expect((await person.ok("runs.get", { run, wait_ms: 20_000 })).status).toBe("succeeded");
  expect(outside.api.requests.slice(sent).map(({ body }) => body)).toEqual(['{"amount":7}']);
}

async function succeed(args, env) {
  const result = await runCommand(args, env);
  expect(result.code, result.stderr).toBe(0);
}

describe.each(RELEASES)("what release %s stored", (release) => {
  const stored = (name) => join(FIXTURES, release, name);
  const [made, ...reads] = readFileSync(stored("contents.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => parseJson(line));
  const PALANCA_MASTER_KEY = readFileSync(stored("master.key"), "utf8").trim();
  const newFolder = async () => ({ PALANCA_DATA: join(scratchFolder(), "data") });
  const newDatabase = async () => ({
    PALANCA_DATABASE_URL: await createDatabase(TEST_POSTGRES_URL),
    PALANCA_MASTER_KEY,
  });

  function unpacked(data) {
    mkdirSync(data, { recursive: true, mode: 0o700 });
    writeFileSync(join(data, "palanca.db"), gunzipSync(readFileSync(stored("palanca.db.gz"))));
    copyFileSync(stored("master.key"), join(data, "master.key"));
    return data;
  }

  async function restored(file, target) {
    const env = await target();
    await succeed(["restore", file, "--key-file", stored("master.key")], env);
    return env;
  }

  test("opens whole as a data folder, and its unfinished work goes on", async () => {
    const server = await start({ PALANCA_DATA: unpacked(scratchFolder()) });
    const person = server.withCookie(made.cookie);
    for (const [alias, args, answer] of reads) expect(await person.ok(alias, args), alias).toMatchObject(answer);
    await useEverything(server, made);
    await approveWaitingRun(server, made.waiting);
    const held = (await person.ok("approvals.list", { status: "pending" })).items[0];
    await person.ok("approvals.decide", { approval: held.id, approve: true });
    expect((await person.ok("calls.get", { call: made.held, wait_ms: 20_000 })).status).toBe("succeeded");
    await server.stop();
  });

  test.for([
    ["SQLite", newFolder],
    ["Postgres", newDatabase],
  ])("restores from its backup into %s", async ([name, target], { skip }) => {
    if (name === "Postgres" && !TEST_POSTGRES_URL) skip("Postgres was not found, or TEST_POSTGRES is off");
    const server = await start(await restored(stored("palanca.backup"), target));
    const { person } = server;
    for (const [alias, args, answer] of reads) {
      const now = await person.ok(alias, args);
      if (answer.active) expect(now).toMatchObject({ name: answer.name, steps: answer.steps, active: false });
      else if (["waiting", "running", "awaiting_approval"].includes(answer.status))
        expect(now).toMatchObject({ status: "failed", error: { code: "interrupted" } });
      else if (alias === "audit.list") expect(now.items.slice(-answer.items.length)).toMatchObject(answer.items);
      else if (alias === "approvals.list") expect(now.items).toEqual([]);
      else if (alias === "automations.versions") expect(now.items).toHaveLength(answer.items.length);
      else expect(now, alias).toMatchObject(answer);
    }
    await server.withCookie(made.cookie).refused("unauthenticated", "users.me");
    await useEverything(server, made);
    await person.ok("runs.resume", { run: made.waiting, confirm: [made.waiting], wait_ms: 20_000 });
    await approveWaitingRun(server, made.waiting);
    await server.stop();
  });

  test.skipIf(!TEST_POSTGRES_URL)("goes from SQLite to Postgres and back with every value unchanged", async () => {
    async function backedUp(env) {
      const file = join(scratchFolder(), "palanca.backup");
      await succeed(["backup", file], env);
      const rows = [];
      for await (const batch of readBatches(file, () => {}))
        rows.push(...batch.rows.filter(([name]) => name !== "restored_at").map((row) => [batch.table, ...row]));
      return { file, rows };
    }
    const first = await backedUp(await restored(stored("palanca.backup"), newFolder));
    const second = await backedUp(await restored(first.file, newDatabase));
    const third = await backedUp(await restored(second.file, newFolder));
    expect(first.rows.length).toBeGreaterThan(100);
    expect([second.rows, third.rows]).toEqual([first.rows, first.rows]);
  });

  test("is backed up, restored and moved to Postgres by the commands in the docs", async () => {
    const { folder, run } = terminalFor({ url: "" }, "");
    const env = { HOME: folder, PALANCA_CACHE: readSettings({}, {}).cache, PALANCA_PORT: "0" };
    const data = unpacked(join(folder, ".palanca"));
    expect(await run(examplesOf("backup.md")[0].text, env)).toMatch(/Restored [\d,]+ rows into \S+restored/);
    if (!TEST_POSTGRES_URL) return;
    const ours = {
      "/var/lib/palanca": data,
      "postgres://palanca@db.example.com/palanca": await createDatabase(TEST_POSTGRES_URL),
    };
    const { text } = examplesOf("deploying.md", ours).find(({ heading }) => heading === "Moving to Postgres");
    expect(text).not.toContain("example.com");
    expect(await run(text, env)).toMatch(/Restored [\d,]+ rows into Postgres/);
  });
});
