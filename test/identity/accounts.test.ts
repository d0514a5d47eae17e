import { beforeAll, expect, test } from "vitest";
import { clientFor } from "../support/client.ts";
import { activeAutomation } from "../support/define.ts";
import { freePort, until } from "../support/loopback.ts";
import { ADMIN, freshInstallation, startProcess, startServer } from "../support/server.ts";

let server;
beforeAll(async () => {
  server = await startServer({ PALANCA_TRUST_PROXY: "127.0.0.1" });
});

const signIn = (credentials, headers = {}, url = server.url) =>
  clientFor(url, headers).post("/api/auth/sign-in/email", credentials);

test("without an admin in the environment, the first start prints a link that works once", async () => {
  const fresh = await startProcess("serve", await freshInstallation());
  const [, token] = await until("the link", () => /\/setup#(\S+)/.exec(fresh.log));
  const visitor = clientFor(fresh.url, { origin: fresh.url });
  const setUp = (fields) => visitor.post("/api/auth/setup", { ...ADMIN, token, ...fields });
  expect(await (await visitor.get("/api/auth/status")).json()).toEqual({ needs_setup: true, signed_in: false });
  expect((await setUp({ token: "guess" })).status).toBe(403);
  expect((await setUp({ password: "short" })).json.error.message).toMatch(/password: must have at least 8/);
  const attempts = await Promise.all([setUp(), setUp({ email: "rival@example.com" })]);
  expect(attempts.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect(attempts.find(({ status }) => status === 200).json.user.role).toBe("admin");
  expect((await visitor.post("/api/auth/sign-up/email", { ...ADMIN, name: "x" })).status).toBe(404);
});

test("a sign-in takes the email in any case, sets a cookie that scripts cannot read, and ends on sign-out", async () => {
  const { headers, text } = await signIn(
    { ...ADMIN, email: " Admin@Example.com" },
    { origin: server.url.replace("127.0.0.1", "localhost") },
  );
  const [cookie] = headers.getSetCookie();
  expect(cookie).toMatch(/HttpOnly.*SameSite=Lax/);
  expect(text).not.toContain(cookie.split(/[=.;]/)[2]);
  const person = clientFor(server.url, { origin: server.url, cookie: cookie.split(";")[0] });
  expect(await person.ok("users.me")).toMatchObject({ email: ADMIN.email, person: true });
  await person.post("/api/auth/sign-out", {});
  await person.refused("unauthenticated", "users.me");
  expect((await signIn(ADMIN, { origin: "https://elsewhere.example" })).status).toBe(403);
});

test("an https URL makes cookies Secure and is the only origin", async () => {
  const url = "https://palanca.example.com";
  const behindProxy = await startServer({ PALANCA_URL: url, PALANCA_PORT: String(await freePort()) });
  expect((await signIn(ADMIN, {}, behindProxy.url)).headers.getSetCookie()[0]).toMatch(/^__Secure-.*; Secure/);
  expect((await behindProxy.person.ok("users.me")).server_url).toBe(url);
  expect((await behindProxy.person.post("/api/v1/users.me", {}, { origin: behindProxy.url })).status).toBe(403);
});

test("ten failed sign-ins lock that account from that address, also when sent at once", async () => {
  const { email, password } = await server.addUser();
  const from = (address) => ({ "x-forwarded-for": address });
  const guesses = await Promise.all(
    Array.from({ length: 13 }, () => signIn({ email, password: "a wrong guess" }, from("192.0.2.1"))),
  );
  expect(guesses.filter(({ status }) => status === 401)).toHaveLength(10);
  expect((await signIn({ email, password }, from("192.0.2.1"))).json.error.code).toBe("rate_limited");
  expect((await signIn({ email, password }, from("192.0.2.2"))).status).toBe(200);
});

test("a token is stored hashed, and stops working when it is revoked or expires", async () => {
  const token = await server.token(["read"]);
  const brief = await server.token(["read"], server.person, { expires_at: new Date(Date.now() + 1500).toISOString() });
  await token.ok("credits.get");
  await brief.ok("credits.get");
  await until(
    "its use to be noted",
    async () => (await server.person.ok("tokens.list")).items.find(({ id }) => id === token.id).last_used_at,
  );
  expect((await server.storedBytes()) + server.log).not.toContain(token.token);
  await server.person.ok("tokens.revoke", { token: token.id });
  expect((await token.refused("unauthenticated", "credits.get")).message).toMatch(/revoked/);
  await until("the other to expire", async () => (await brief.post("/api/v1/credits.get", {})).status === 401);
  expect((await brief.refused("unauthenticated", "credits.get")).message).toMatch(/expired/);
});

test("a new role holds at once, and a new password ends the old sign-ins", async () => {
  const user = await server.addUser("admin");
  const token = await server.token(["manage"], user);
  await token.ok("credits.set_limit", { limit: 5 });
  await server.person.ok("users.update", { user: user.email, role: "member" });
  await token.refused("admin_required", "credits.set_limit", { limit: null });
  await server.person.ok("users.update", { user: user.id, password: "another-long-password" });
  await user.refused("unauthenticated", "users.me");
  await server.signIn({ email: user.email, password: "another-long-password" });
  await server.person.refused("conflict", "users.create", {
    email: user.email.toUpperCase(),
    password: ADMIN.password,
  });
});

test("disabling a user ends their sign-ins, tokens and schedules at once", async () => {
  const user = await server.addUser();
  const token = await server.token(["read"], user);
  const automation = await activeAutomation(user, [{ tool: "delay", args: { ms: 0 } }], {
    trigger: { type: "cron", cron: "0 9 * * *", timezone: "UTC" },
  });
  await server.person.ok("users.disable", { user: user.id });
  for (const caller of [user, token]) await caller.refused("unauthenticated", "credits.get");
  expect((await signIn(user)).json.error.message).toMatch(/disabled/);
  await server.person.ok("users.update", { user: user.id, disabled: false });
  const back = await server.signIn({ email: user.email, password: user.password });
  expect(await back.ok("automations.get", { automation })).toMatchObject({ active: false, next_runs: [] });
  await token.refused("unauthenticated", "credits.get");
});

test("the last admin can be neither demoted nor disabled", async () => {
  await server.person.refused("conflict", "users.update", { user: ADMIN.email, role: "member" });
  await server.person.refused("conflict", "users.disable", { user: ADMIN.email });
  expect((await server.person.ok("users.me")).role).toBe("admin");
});

test("the audit log says who did what, with which token and why", async () => {
  const member = await server.addUser();
  const token = await server.token(["create"], member);
  const design = {
    name: "Audited",
    trigger: { type: "manual" },
    steps: [{ node_idx: 1, from_idx: 0, type: "tool", tool: "delay", args: { ms: 0 } }],
  };
  await token.execute("automations.create", design, "Because it was asked for");
  const [entry] = (await server.person.ok("audit.list")).items;
  expect(entry).toMatchObject({
    action: "automations.create",
    subject: "Audited",
    user: member.email,
    token: { id: token.id },
    description: "Because it was asked for",
  });
  expect(new Set((await member.ok("audit.list")).items.map(({ user }) => user))).toEqual(new Set([member.email]));
});
