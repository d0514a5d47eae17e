import { expect, test } from "vitest";
import { choose, describeInBrowser, expectAccessible, fill, openPage, PHONE, press, see } from "../support/browser.ts";
import { agentOn, runSteps } from "../support/define.ts";
import { mockModel } from "../support/model.ts";
import { ADMIN, startServer } from "../support/server.ts";

describeInBrowser("spending and searching in the dashboard", async () => {
  const server = await startServer();
  const { person } = server;

  const row = (page, table, text) =>
    page.getByRole("table", { name: table, exact: true }).getByRole("row").filter({ hasText: text });

  test("usage shows an unknown price as unknown, and a cap is read as it was meant", async () => {
    const agent = await agentOn(person, await mockModel(() => "Hi"));
    await person.ok("agents.run", { agent, message: "Hello" });
    const page = await openPage(server, "/settings/usage");
    await see(row(page, "Usage", agent), "Unknown");
    await choose(page, "Group by", "Model");
    await see(row(page, "Usage", "mock"), "15");
    await row(page, "Users and teams", ADMIN.email).getByRole("button").click();
    await page.getByRole("menuitem", { name: "Set caps" }).click();
    await fill(page, "Credits a month", "1.000");
    await page.getByRole("textbox", { name: "Tokens a month" }).pressSequentially("2.5");
    await press(page, "Save");
    await see(page, "Type a whole number");
    expect(await person.ok("credits.get")).toMatchObject({ limit: null, token_limit: null });
    await fill(page, "Tokens a month", "2,500,000");
    await press(page, "Save");
    await see(row(page, "Users and teams", ADMIN.email), "of 2,500,000");
    expect(await person.ok("credits.get")).toMatchObject({ limit: 1000, token_limit: 2_500_000 });
    await expectAccessible(page);
  });

  test("an agent's numbers are typed in Spanish", async () => {
    const agent = await agentOn(person, await mockModel(() => "Hi"));
    const page = await openPage(server, `/agents/${agent}`, { locale: "es-CL" });
    await page.getByText("Más opciones").click();
    await page.getByRole("textbox", { name: "Temperatura" }).pressSequentially("0,75");
    await fill(page, "Tokens por día", "200.000");
    await press(page, "Guardar");
    await see(page, "Guardado");
    const saved = await person.ok("agents.get", { agent });
    expect([saved.model.temperature, saved.max_tokens_per_day]).toEqual([0.75, 200_000]);
  });

  test("a call, a run and an audit entry are found by words, id and date", async () => {
    const wanted = await server.assistant.call("delay", { ms: 17 });
    const other = await person.call("delay", { ms: 1 });
    const run = await runSteps(person, [{ tool: "delay", args: { ms: 1 } }], { name: "Nómina" });
    const page = await openPage(server, "/calls");
    const search = (text) => page.getByRole("searchbox", { name: "Search by text or id" }).fill(text);
    await see(page, other.id.slice(-8));
    await search(wanted.id.slice(-8));
    await page.getByText(other.id.slice(-8)).waitFor({ state: "detached" });
    await see(row(page, "Calls", wanted.id.slice(-8)), /token read/);
    await page.getByLabel("To", { exact: true }).fill("2020-01-01");
    await see(page, "Nothing matches");
    await page.getByLabel("To", { exact: true }).fill(new Date().toISOString().slice(0, 10));
    await see(page, wanted.id.slice(-8));
    await expectAccessible(page);

    await page.goto("/runs?q=nomina");
    await see(row(page, "Runs", run.id.slice(-8)), ADMIN.email);
    expect(await page.getByRole("row").count()).toBe(2);
    await page.goto("/settings/audit?q=nomina activate");
    await see(page, "automations.activate");
    expect(await page.getByRole("row").count()).toBe(2);
  });

  test("a chart on a dense phone draws every label, at its full size", async () => {
    const labels = ["Santiago", "Valparaíso", "Concepción", "La Serena", "Antofagasta", "Temuco", "Rancagua", "Talca"];
    const script = `function run() { return ${JSON.stringify(labels)}.map((city, n) => ({ city, sales: n + 1 })); }`;
    await person.ok("files.write", { session: "charts", path: "note.txt", text: "" });
    await person.ok("apps.create", {
      slug: "cities",
      session: "charts",
      script,
      view: { type: "bar", x: "city", y: "sales" },
    });
    const page = await openPage(server, "/", { ...PHONE, deviceScaleFactor: 3 });
    await page.addInitScript(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      window.drawn = {};
      CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        window.drawn[text] = Number.parseFloat(this.font) / devicePixelRatio;
        fillText.call(this, text, ...place);
      };
    });
    await page.goto("/apps/cities");
    await page.waitForFunction(() => window.drawn.Santiago);
    expect(await page.evaluate(() => window.drawn)).toMatchObject(Object.fromEntries(labels.map((one) => [one, 12])));
  });
});
