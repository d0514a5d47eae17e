import { randomBytes } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { designOf, httpTool, runSteps } from "../support/define.ts";
import { freePort } from "../support/loopback.ts";
import { ADMIN, startServer } from "../support/server.ts";
import { mailServer, smtpRefusal } from "../support/smtp.ts";

const PASSWORD = "smtp+pass/w0rd";
const MASK = "••••";
let server;
let person;
let smtp;

beforeAll(async () => {
  [server, smtp] = await Promise.all([startServer(), mailServer()]);
  person = server.person;
});

const note = { to: "ana@example.com", subject: "Hello", text: "Hi" };
const send = (args = {}, more = {}) => person.call("send_email", { ...note, ...args }, more);
const refused = (code, args, client = person) =>
  client.refused(code, "tools.call", { tool: "send_email", args: { ...note, ...args } });

describe("settings", () => {
  test("with none, a call fails and says how to set them", async () => {
    expect(await person.ok("mail.get")).toEqual({ configured: false, source: null });
    const { status, error } = await send();
    expect([status, error.code]).toEqual(["failed", "unavailable"]);
    expect(error.hint).toMatch(/mail\.configure.*PALANCA_SMTP_URL/);
  });

  test("only an admin with the manage scope sets them, and a member learns only that they exist", async () => {
    const member = await server.addUser();
    await server.assistant.refused("missing_scope", "mail.configure", smtp.settings);
    await member.refused("admin_required", "mail.configure", smtp.settings);
    await person.ok("mail.configure", smtp.settings);
    expect(await member.ok("mail.get")).toEqual({ configured: true, source: "settings" });
    expect((await person.ok("mail.test")).accepted).toEqual([ADMIN.email]);
    expect(await person.ok("mail.delete")).toEqual({ configured: false, source: null });
  });

  test("the password is encrypted, masked, kept by its mask and bound to its server", async () => {
    const account = { ...smtp.settings, user: "bot" };
    expect((await person.ok("mail.configure", { ...account, password: PASSWORD })).password).toBe(MASK);
    await person.ok("mail.configure", { ...account, password: MASK, from: "other@example.com" });
    await send();
    expect(smtp.signIns.at(-1)).toEqual({ username: "bot", password: PASSWORD, secure: true });
    expect(smtp.messages.at(-1).sender).toBe("other@example.com");
    for (const change of [{ host: "localhost" }, { port: await freePort() }, { allow_insecure: true }]) {
      const error = await person.refused("invalid_input", "mail.configure", { ...account, password: MASK, ...change });
      expect(error.hint).toMatch(/again/);
    }
    expect((await server.storedBytes()) + server.log).not.toContain(PASSWORD);
  });

  test("the password may be a named secret, and works for every user", async () => {
    await person.ok("secrets.set", { name: "SMTP", value: "a-named-password", hosts: ["127.0.0.1"] });
    await person.ok("mail.configure", { ...smtp.settings, user: "bot", password: { secret: "SMTP" } });
    await (await server.addUser()).call("send_email", note);
    expect(smtp.signIns.at(-1).password).toBe("a-named-password");
  });

  test("a server that echoes the password does not get it into an error", async () => {
    const onAuth = ({ password }, _, done) =>
      done(smtpRefusal(535, `Wrong: ${password} ${btoa(`\0bot\0${password}`)}`));
    await person.ok("mail.configure", { ...(await mailServer({ onAuth })).settings, user: "bot", password: PASSWORD });
    const { error } = await send();
    expect(error.message).toContain(`refused the user and password: 535 Wrong: ${MASK}`);
    const told = JSON.stringify([error, await person.refused("upstream_error", "mail.test")]);
    for (const form of [PASSWORD, btoa(`\0bot\0${PASSWORD}`)]) expect(told).not.toContain(form);
  });

  test.each([
    [{ host: "smtp://mail.example.com" }, "host"],
    [{ host: "mail.example.com:587" }, "host"],
    [{ from: "a@example.com, b@example.com" }, "from"],
    [{ user: "bot" }, "password"],
    [{ password: "alone" }, "user"],
  ])("%j is refused", async (change, path) => {
    const { details } = await person.refused("invalid_input", "mail.configure", { ...smtp.settings, ...change });
    expect(details.issues[0].path).toBe(path);
  });

  test("the environment sets them too, here with implicit TLS", async () => {
    const secure = await mailServer({ secure: true });
    const { person: other } = await startServer({
      PALANCA_SMTP_URL: `smtps://bot%40example.com:${encodeURIComponent(PASSWORD)}@127.0.0.1:${secure.port}`,
      PALANCA_MAIL_FROM: "Avisos <avisos@example.com>",
    });
    expect(await other.ok("mail.get")).toMatchObject({ source: "environment", secure: true, password: MASK });
    expect((await other.call("send_email", note)).status).toBe("succeeded");
    expect(secure.signIns).toEqual([{ username: "bot@example.com", password: PASSWORD, secure: true }]);
    expect(secure.messages[0].from.value).toEqual([{ name: "Avisos", address: "avisos@example.com" }]);
  });
});

describe("send_email", () => {
  beforeAll(() => person.ok("mail.configure", smtp.settings));

  test("delivers a long text and long HTML unchanged", async () => {
    const content = { text: "Línea 🎉\n.\n".repeat(40_000), html: "<p>Año 🎉</p>".repeat(40_000) };
    await send({ to: "ana@example.com", subject: "Long", ...content });
    const { text, html } = smtp.messages.at(-1);
    expect([text === content.text, html === content.html]).toEqual([true, true]);
  });

  test("delivers text, HTML and session files unchanged, for 1 credit", async () => {
    const files = { "a/año.csv": Buffer.from("a,b\n1,2\r\n.\n"), "logo.png": randomBytes(300_000) };
    const written = [];
    for (const [path, bytes] of Object.entries(files))
      written.push(await person.ok("files.write", { session: "mail", path, base64: bytes.toString("base64") }));
    const content = { subject: "Cobranza: año 🎉", text: "Línea\n.\nfin", html: "<p>Línea</p>" };
    const call = await send(
      {
        ...content,
        to: '"Pérez, Ana" <ana@example.com>',
        cc: ["luis@example.com"],
        attachments: ["a/año.csv", written[1]],
      },
      { session: "mail" },
    );
    const message = smtp.messages.at(-1);
    expect(call.output).toEqual({ message_id: message.messageId, accepted: ["ana@example.com", "luis@example.com"] });
    expect(call.credits).toBe(1);
    expect(message).toMatchObject({
      ...content,
      to: { value: [{ name: "Pérez, Ana" }] },
      cc: { text: "luis@example.com" },
    });
    expect(message.attachments.map(({ filename }) => filename)).toEqual(["año.csv", "logo.png"]);
    expect(message.attachments.map(({ content }) => content.toString("hex"))).toEqual(
      Object.values(files).map((bytes) => bytes.toString("hex")),
    );
  });

  test("an attachment is a file of the session and nothing else", async () => {
    await refused("not_found", { attachments: [import.meta.filename] });
    await refused("not_found", { attachments: ["logo.png"] });
    await refused("invalid_input", { attachments: [{ href: server.url }] });
  });

  test("line breaks add no header and no recipient", async () => {
    await send({ subject: "Hi\r\nBcc: eve@example.net" });
    const { subject, recipients, headers } = smtp.messages.at(-1);
    expect([subject, recipients, headers.has("bcc")]).toEqual(["Hi Bcc: eve@example.net", [note.to], false]);
    await refused("invalid_input", { to: "ana@example.com\r\nBcc: eve@example.net" });
  });

  test.each(["", [], "ana", "ana@example.com luis@example.com", "*@example.com", "ana.example.com, luis@example.com"])(
    "to: %j is refused",
    (to) => refused("invalid_input", { to }),
  );

  test("a token mails only its user and its recipients, in any spelling", async () => {
    const token = await server.token(["run"], person, { recipients: ["*@example.org"] });
    const { output } = await token.call("send_email", { ...note, to: `Me <${ADMIN.email}>; x@EXAMPLE.org` });
    expect(output.accepted).toEqual([ADMIN.email, "x@example.org"]);
    for (const to of [
      `${ADMIN.email}, eve@example.net`,
      `"${ADMIN.email}" <eve@example.net>`,
      "team: eve@example.net;",
    ])
      expect((await refused("forbidden", { to }, token)).message).toContain("eve@example.net");
    await refused("forbidden", { to: ADMIN.email, cc: "eve@example.net" }, token);
  });

  test("a step waits for a person when a template names someone off its list", async () => {
    const step = { tool: "send_email", args: { ...note, cc: "{{ trigger.input.cc }}" } };
    expect((await runSteps(person, [step], { input: { cc: `Ana <${note.to}>` } })).status).toBe("succeeded");
    const sent = smtp.messages.length;
    expect((await runSteps(person, [step], { input: { cc: "eve@example.net" } })).status).toBe("waiting");
    expect(smtp.messages).toHaveLength(sent);
  });

  test("bcc is in the envelope and in no header, and reply_to is in a header and gets no copy", async () => {
    const { output } = await send({ bcc: "Audit <audit@example.com>", reply_to: "Help <help@example.com>" });
    const { recipients, raw, replyTo } = smtp.messages.at(-1);
    expect([recipients, output.accepted]).toEqual(Array(2).fill([note.to, "audit@example.com"]));
    expect(raw.toString()).not.toMatch(/^bcc:|audit@/im);
    expect(replyTo.value).toEqual([{ name: "Help", address: "help@example.com" }]);
    await refused("invalid_input", { reply_to: "help@example.com\r\nBcc: eve@example.net" });
    await refused("invalid_input", { bcc: Array.from({ length: 100 }, (_, n) => `a${n}@example.com`) });
  });

  test("bcc is a recipient to a token, an allow list, an approval, a review and a scan", async () => {
    await refused("forbidden", { to: ADMIN.email, bcc: "eve@example.net" }, await server.token(["run"]));
    const step = { tool: "send_email", args: { ...note, bcc: ["audit@example.com", "{{ trigger.input.bcc }}"] } };
    const run = await runSteps(person, [step], { input: { bcc: "mallory@example.net" } });
    expect(run.status).toBe("waiting");
    expect(smtp.messages.flatMap(({ recipients }) => recipients)).not.toContain("mallory@example.net");
    const { items } = await person.ok("approvals.list", { status: "pending" });
    expect(items.map(({ destinations }) => destinations)).toContainEqual(["mallory@example.net"]);

    const open = { ...step, args: { ...step.args, text: "{{ steps.1.output }}" }, allow: ["*"] };
    const customers = await httpTool(person, "https://api.example.com/customers", {
      auth: { type: "bearer", token: "a-token-of-the-crm" },
    });
    const design = designOf([{ tool: customers }, open], { trigger: { type: "webhook" } });
    const { id: automation } = await person.ok("automations.create", design);
    expect((await person.raw("automations.review", { automation })).text).toMatch(/"allow":\[[^\]]*audit@example.com/);
    const { findings } = await person.ok("scans.run", { automation });
    expect(findings.map(({ category }) => category)).toContain("DATA_EXFILTRATION");
  });

  test("an attachment is given by its descriptor, id or path, alone or in a list", async () => {
    const file = await person.ok("files.write", { session: "forms", path: "a/b.txt", text: "content" });
    for (const attachments of [file, { file }, file.id, [file.path], [{ id: file.id }]]) {
      await send({ attachments }, { session: "forms" });
      expect(smtp.messages.at(-1).attachments.map(({ content }) => String(content))).toEqual(["content"]);
    }
    await refused("invalid_input", { attachments: [{ name: "b.txt" }] });
  });

  test("a partial refusal is reported, and a whole one fails the call", async () => {
    expect((await send({ cc: "gone@example.com" })).output).toMatchObject({
      accepted: [note.to],
      rejected: [{ address: "gone@example.com", reason: "550 No such user" }],
    });
    const { error } = await send({ to: "gone@example.com" });
    expect(error).toMatchObject({ code: "upstream_error", details: { smtp_code: 550 } });
    expect(error.message).toContain("refused gone@example.com: 550 No such user");
    expect((await send({ to: "busy@example.com" })).error.hint).toContain("temporary");
  });

  test("a refused message and a dead server each fail that call", async () => {
    const onData = (stream, _, done) => stream.resume().on("end", () => done(smtpRefusal(554, "Looks like spam")));
    await person.ok("mail.configure", (await mailServer({ onData })).settings);
    expect((await send()).error.message).toContain("refused the message: 554 Looks like spam");
    await person.ok("mail.configure", { ...smtp.settings, port: await freePort() });
    expect((await send()).error.message).toContain("the connection was refused");
  });
});
