import { expect, test } from "vitest";
import {
  choose,
  describeInBrowser,
  expectAccessible,
  expectFailedRequest,
  fill,
  openPage,
  PHONE,
  press,
  see,
} from "../support/browser.ts";
import { connect } from "../support/connectors.ts";
import { designOf, httpTool, runSteps } from "../support/define.ts";
import { mockApi, until } from "../support/loopback.ts";
import { startServer } from "../support/server.ts";
import { mailServer } from "../support/smtp.ts";
import { teamOn } from "../support/teams.ts";
import { BOT_TOKEN, telegramApi } from "../support/telegram.ts";

describeInBrowser("approvers and notices in the dashboard", async () => {
  const smtp = await mailServer();
  const server = await startServer({ PALANCA_SMTP_URL: smtp.url, PALANCA_MAIL_FROM: "palanca@example.com" });
  const [admin, outsider, viewer] = [await server.addUser("admin"), await server.addUser(), await server.addUser()];
  const team = await teamOn(server, { name: "Finance" });
  const editor = await team.join(admin, "editor");
  await team.join(viewer, "viewer");
  const api = await mockApi();

  const inTeam = (path) => `${path}?in_team=${team.slug}`;
  const button = (page, name) => page.getByRole("button", { name, exact: true });

  async function mailedLink({ email }, part) {
    const isIt = ({ recipients, text }) => recipients.includes(email) && text.includes(part);
    const { text } = await until("the mail", () => smtp.messages.find(isIt));
    return /http\S+\/inbox\S+/.exec(text)[0];
  }

  test("an editor names approvers, who follow their links and decide, one from outside and on a phone", async () => {
    const { id: automation } = await editor.ok(
      "automations.create",
      designOf([{ type: "approval", name: "Ask", message: "Pay 500 to Acme?" }]),
    );
    const page = await openPage(server, inTeam(`/automations/${automation}`), { as: admin });
    await page.locator(".react-flow__node", { hasText: "Ask" }).click();
    const who = page.getByRole("combobox", { name: "Who approves" });
    await who.pressSequentially(`${outsider.email},`);
    await fill(page, "How many must approve", "2");
    expectFailedRequest(page, 400);
    await press(page, "Save");
    await see(page, "is 2, but only 1 can approve");
    await who.pressSequentially(`${viewer.email},`);
    await page.keyboard.press("Escape");
    await press(page, "Save");
    await see(page, "Version 2");
    await page.getByRole("switch").first().click({ force: true });
    await see(page, `2 of: ${outsider.email}, ${viewer.email}`);
    await editor.ok("automations.activate", { automation });
    const run = await editor.ok("workflows.trigger", { automation, wait_ms: 20_000 });

    const options = { as: outsider, locale: "es-MX", colorScheme: "dark", ...PHONE };
    const phone = await openPage(server, await mailedLink(outsider, "Acme"), options);
    await see(phone, "Pay 500 to Acme?");
    await see(phone, "Finance");
    for (const name of ["Aprobar", "Denegar"])
      expect((await button(phone, name).boundingBox()).height).toBeGreaterThanOrEqual(44);
    await expectAccessible(phone);
    await button(phone, "Aprobar").dblclick();
    await see(phone, "Espera a una persona más.");
    expect((await outsider.ok("notices.get")).language).toBe("es");

    const last = await openPage(server, await mailedLink(viewer, "Acme"), { as: viewer });
    await see(last, "Approvals: 1 of 2");
    expect(await last.locator(".inbox-row").count()).toBe(1);
    await press(last, "Approve");
    await until("the run to end", async () => (await editor.ok("runs.get", { run: run.id })).status === "succeeded");
  });

  test("an edit names what is on and shows in its approval, and a denial reads as one, also on a phone", async () => {
    const tool = await httpTool(editor, `${api.url}/old`, { description: "Pays." });
    const run = await runSteps(editor, [{ type: "approval", message: "Send it?" }, { tool }], { name: "Payouts" });
    const page = await openPage(server, inTeam(`/tools/${tool}`), { as: admin });
    await page.getByRole("textbox", { name: "Description" }).first().fill("Pays twice.");
    await press(page, "Save");
    await page.getByRole("dialog").getByRole("link", { name: "Payouts" }).waitFor();
    expect((await editor.ok("tools.get", { tool })).version).toBe(1);
    await press(page, "Save and apply");
    await until("the edit", async () => (await editor.ok("tools.get", { tool })).version === 2);
    await page.goto(`/automations/${run.automation}`);
    await see(page, "Edited since this was switched on");

    await page.goto(await mailedLink(admin, "Send it?"));
    await see(page.locator("ins"), "description: Pays twice.");
    await expectAccessible(page);
    await press(page, "Deny");
    await see(page, "Nothing waits for you");
    await editor.ok("automations.delete", { automation: run.automation });
    expectFailedRequest(page, /automations\.review/);
    await page.goto(`/runs/${run.id}`);
    await see(page, "Its automation has been deleted");
    expect([await button(page, "Resume").count(), await page.getByText("Failed").count()]).toEqual([0, 0]);

    await editor.ok("tools.update", { tool, approval: true });
    const held = async () =>
      (await editor.ok("approvals.list", { run: (await runSteps(editor, [{ tool }])).id })).items[0];
    await editor.ok("approvals.decide", { approval: (await held()).id, approve: false });
    await editor.ok("runs.cancel", { run: (await held()).run });
    await page.setViewportSize(PHONE.viewport);
    await page.goto("/calls");
    for (const label of ["Denied", "Cancelled"]) await page.locator("tr", { hasText: label }).locator("time").waitFor();
    await server.token(["read", "manage"], admin);
    await page.goto("/settings/tokens");
    await see(page.locator("tbody"), "manage");
    await expectAccessible(page);
  });

  test("a person sends their notices to Telegram, and tests that", async () => {
    const bot = await telegramApi();
    const { slug } = await connect(admin, "telegram", bot.url, { token: BOT_TOKEN });
    const page = await openPage(server, "/settings/notices", { as: admin });
    await page.getByRole("checkbox", { name: "Runs that fail or stall" }).uncheck();
    await choose(page, "Slack or Telegram connection", slug);
    await fill(page, "Chat id", "Ana");
    expectFailedRequest(page, 400);
    await press(page, "Save");
    await see(page, "must be a chat's id");
    await fill(page, "Chat id", "4242");
    await press(page, "Save");
    await press(page, "Test the chat");
    await see(page, "A test notice was sent");
    expect(bot.sent).toMatchObject([{ to: "4242" }]);
    expect((await admin.ok("notices.get")).mail).not.toContain("failures");
    await expectAccessible(page);
  });
});
