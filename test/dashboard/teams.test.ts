import { expect, test } from "vitest";
import {
  choose,
  describeInBrowser,
  expectAccessible,
  expectFailedRequest,
  fill,
  goTo,
  openPage,
  press,
  see,
} from "../support/browser.ts";
import { activeAutomation, designOf, httpTool, runSteps } from "../support/define.ts";
import { connectionsOf, oauthClient } from "../support/oauth.ts";
import { ADMIN, startServer } from "../support/server.ts";
import { actingIn, teamOn } from "../support/teams.ts";

describeInBrowser("teams in the dashboard", async () => {
  const server = await startServer();
  const admin = { ...server.person, ...ADMIN };
  const member = await server.addUser();

  const workingIn = (page, name) => page.getByRole("button", { name: `Working in: ${name}` });
  const offered = async (page, ...names) => {
    const counts = await Promise.all(names.map((name) => page.getByRole("button", { name, exact: true }).count()));
    return names.filter((_, index) => counts[index]);
  };

  test("an admin makes a team, joins it, and moves two automations there with the tool that they share", async () => {
    const tool = await httpTool(admin, "https://api.example.com");
    const automation = await activeAutomation(admin, [{ tool }], { name: "Invoices" });
    await activeAutomation(admin, [{ tool }], { name: "Reminders" });
    const page = await openPage(server, "/settings/teams");
    await press(page, "New team");
    await fill(page, "Name", "Finance");
    await press(page, "Save");
    await choose(page, "User", ADMIN.email);
    await choose(page, "Role", "Editor");
    await press(page, "Add");
    await page.getByRole("combobox", { name: `Role of ${ADMIN.email}` }).waitFor();
    await expectAccessible(page);

    await page.goto(`/automations/${automation}`);
    expectFailedRequest(page, 409);
    await press(page, "More actions");
    await page.getByRole("menuitem", { name: "Move to a team" }).click();
    await press(page, "Move those too");
    await see(page.getByRole("list", { name: "All of this goes to the team" }), tool);
    await expectAccessible(page);
    await press(page, "Move");
    await workingIn(page, "Finance").click();
    await page.getByRole("menuitem", { name: "Personal" }).click();
    await workingIn(page, "Personal").waitFor();
    const { items } = await actingIn(server, "finance", admin).ok("automations.list");
    expect(items.map(({ name, active }) => [name, active])).toEqual([
      ["Reminders", true],
      ["Invoices", true],
    ]);
  });

  test("a link opens in its team, each role is offered its own controls, and a removed member is sent out", async () => {
    const team = await teamOn(server);
    const automation = await activeAutomation(await team.join(admin, "editor"), [{ tool: "delay", args: { ms: 0 } }]);
    await team.join(member, "viewer");
    const page = await openPage(server, "/", { as: member });
    expectFailedRequest(page, 404);
    await page.goto(`/automations/${automation}`);
    await workingIn(page, team.name).waitFor();
    await page.getByRole("tab", { name: "Runs" }).waitFor();
    await expectAccessible(page);
    const controls = ["Run", "Test", "More actions"];
    expect([await offered(page, ...controls), await page.getByRole("switch").count()]).toEqual([[], 0]);

    await team.join(member, "operator");
    await page.reload();
    await page.getByRole("button", { name: "Run", exact: true }).waitFor();
    expect(await offered(page, ...controls)).toEqual(["Run"]);
    await page.goto("/agents/new");
    await see(page, "This is for the team's editors");

    await server.person.ok("teams.remove_member", { team: team.slug, user: member.email });
    await goTo(page, "Tables");
    await workingIn(page, team.name).waitFor({ state: "detached" });
    await page.getByRole("button", { name: "New table" }).waitFor();
  });

  test("one inbox has every team's requests, and an author is told that it takes a second person", async () => {
    const [team, strict] = [await teamOn(server), await teamOn(server, { second_person: true })];
    const editor = await team.join(admin, "editor");
    await team.join(member, "operator");
    const run = await runSteps(editor, [{ type: "approval", message: "Pay the supplier?" }]);
    await (await strict.join(member, "editor")).ok(
      "automations.create",
      designOf([{ tool: "delay", args: { ms: 0 } }], { name: "Mine" }),
    );
    const page = await openPage(server, "/inbox", { as: member });
    await page.getByRole("link", { name: /Pay the supplier/ }).click();
    await press(page, "Approve");
    await see(page, "Approved");
    expect((await editor.ok("approvals.list", { run: run.id, status: "approved" })).items[0].decided_by).toBe(
      member.email,
    );
    await page.getByRole("link", { name: new RegExp(`Mine.*${strict.name}`) }).click();
    await see(page.locator(".decision"), "A second person must switch this on");
    expect(await page.locator("button.pull").isDisabled()).toBe(true);
  });

  test("the consent screen connects an assistant to the chosen team", async () => {
    const team = await teamOn(server);
    await team.join(member, "viewer");
    const client = await oauthClient(server, { redirect_uris: [`${server.url}/healthz`] });
    const page = await openPage(server, client.link(), { as: member });
    await choose(page, "Acts in", team.name);
    await press(page, "Allow");
    await page.waitForURL(({ pathname }) => pathname === "/healthz");
    expect((await connectionsOf(member)).map(({ team }) => team)).toEqual([team.slug]);
  });
});
