import { expect, test } from "vitest";
import {
  describeInBrowser,
  expectAccessible,
  expectFailedRequest,
  fill,
  openPage,
  PHONE,
  press,
  see,
} from "../support/browser.ts";
import { connect, emulated } from "../support/connectors.ts";
import { designOf, httpTool, runSteps } from "../support/define.ts";
import { ROBOT, serviceAccount } from "../support/google.ts";
import { oauthService } from "../support/oauth-service.ts";
import { CLIENT, logInAt, startProvider } from "../support/openid.ts";
import { startServer } from "../support/server.ts";
import { sheetsService } from "../support/sheets.ts";
import { lacksVendors } from "../vendors/index.ts";

async function signInAs(page, login) {
  await logInAt(page, login);
  await see(page, `Signed in as ${login}`);
}

describeInBrowser("signing in to a connection in the browser", async () => {
  const server = await startServer();
  const { person } = server;
  const redirectUri = `${server.url}/connections/callback`;

  test("at an OpenID provider: tokens rotate, and a member's run waits for their own sign-in", async () => {
    const provider = await startProvider(redirectUri);
    const page = await openPage(server, "/connections");
    await page.getByRole("link", { name: "Any other API" }).click();
    await see(page, redirectUri);
    await fill(page, "Client id", CLIENT.client_id);
    await page.getByLabel("Client secret", { exact: true }).fill(CLIENT.client_secret);
    // To the browser this is another site, as a real service is, so the way back has to carry Palanca's cookie.
    await fill(page, "Authorization URL", `${provider.url.replace("127.0.0.1", "localhost")}/auth`);
    await fill(page, "Token URL", `${provider.url}/token`);
    await page.getByLabel("Scopes", { exact: true }).first().pressSequentially("openid offline_access ");
    await page.getByLabel("Hosts of the API").first().fill(provider.host);
    await fill(page, "Slug", "erp");
    await page.getByRole("radio", { name: "Everyone, with their own account" }).check();
    await expectAccessible(page);
    await page.getByRole("button", { name: "Save and connect" }).dblclick();
    await signInAs(page, "buyer");

    // Each test of a connection without a connector is a refresh.
    for (const _ of [1, 2])
      expect((await person.ok("connections.test", { connection: "erp" })).status).toBe("connected");
    expect(new Set(provider.refreshTokens).size).toBe(2);
    const auth = { type: "connection", connection: "erp" };
    const tool = await httpTool(person, `${provider.url}/me`, { auth, shared: true });
    expect((await person.call(tool, {})).output.body).toEqual({ sub: "buyer" });

    const member = await server.addUser();
    // A sign-in needs a person, so the caller is told at once however long it would wait.
    const { id: run } = await runSteps(member, [{ type: "tool", tool }], { wait_ms: 600_000 });
    const phone = await openPage(server, `/runs/${run}`, { as: member, ...PHONE });
    await phone.getByRole("link", { name: "Connect", exact: true }).first().click();
    await see(phone, "Nobody else can use it.");
    await expectAccessible(phone);
    await press(phone, "Connect");
    await signInAs(phone, "seller");
    await expect
      .poll(async () => (await member.ok("runs.get", { run })).steps[0].output?.body)
      .toEqual({ sub: "seller" });
  });

  test.skipIf(lacksVendors())(
    "at Slack, on emulate: a message goes to a channel that is picked from its list",
    async () => {
      const { url } = await emulated("slack", {
        team: { name: "Example" },
        users: [{ name: "ventas" }],
        channels: [{ name: "orders" }],
        oauth_apps: [{ ...CLIENT, name: "Palanca", redirect_uris: [redirectUri] }],
      });
      const page = await openPage(server, "/connections/new/slack");
      await page.getByText("Sign in (OAuth)").click();
      await fill(page, "Client id", CLIENT.client_id);
      await page.getByLabel("Client secret", { exact: true }).fill(CLIENT.client_secret);
      await page.getByText("More options").click();
      await fill(page, "Another server", url);
      await expectAccessible(page);
      await press(page, "Save and connect");
      await page.getByRole("button", { name: /ventas/ }).click();
      await see(page, /Signed in as .*Example/);

      await page.getByRole("link", { name: "slack_post" }).click();
      await press(page, "Choose: Channel");
      await page.getByRole("option", { name: "#orders" }).click();
      await fill(page, "Text", "Hola");
      await press(page, "Call");
      await see(page, "Succeeded");
      await expectAccessible(page);
      expect((await person.call("slack_history", { channel: "orders" })).output.messages).toMatchObject([
        { text: "Hola" },
      ]);
    },
  );

  test("a sign-in is widened, restored, lost and ended, and each state says what to do", async () => {
    const service = await oauthService();
    const { connection, tool } = await service.signedInTool(person);
    await person.ok("connections.update", { connection, auth: { ...service.auth, scopes: ["orders"] } });
    const page = await openPage(server, `/connections/${connection}`);
    await see(page, "The sign-in does not cover these yet");
    await page.getByRole("tab", { name: "Versions" }).click();
    await see(page, "orders");
    await page.getByRole("button", { name: /^Restore/ }).dblclick();
    await see(page, "Connected");
    expect((await person.ok("connections.get", { connection })).version).toBe(3);
    await page.getByRole("tab", { name: "Settings" }).click();
    await see(page, "Hosts of the API");
    await expect.poll(() => page.getByText("orders").filter({ visible: true }).count()).toBe(0);

    service.revokeAll();
    await person.call(tool);
    const phone = await openPage(server, "/", { ...PHONE, locale: "es", colorScheme: "dark" });
    await see(phone, `«${connection}» perdió la sesión`);
    await phone.getByRole("link", { name: "Reconectar" }).click();
    await see(phone, "Se perdió la sesión");
    await expectAccessible(phone);

    await service.signIn(person, connection);
    await page.goto(`/connections/${connection}`);
    await page.getByRole("button", { name: /^More/ }).click();
    await page.getByRole("menuitem", { name: "Sign out of the service" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Sign out of the service" }).dblclick();
    await see(page, "Not signed in");
  });

  test("Google: a client is reused, a key file is chosen, and an event gives a sample, in Spanish", async () => {
    const google = await sheetsService();
    const book = google.add({ Pedidos: [["Nombre"], ["Ana"]] }, "Ventas");
    await connect(person, "gmail", google.url, CLIENT, { slug: "correo" });
    const page = await openPage(server, "/connections/new/google_sheets", { locale: "es" });
    await press(page, "Usar el de «correo»");
    await see(page, "Deja el secreto vacío");
    expect(await page.getByRole("textbox", { name: "Id de cliente" }).inputValue()).toBe(CLIENT.client_id);
    await page.getByText("Cuenta de servicio", { exact: true }).click();
    const choose = (text) =>
      page
        .locator("input[type=file]")
        .setInputFiles({ name: "key.json", mimeType: "application/json", buffer: Buffer.from(text) });
    await page.getByText("Más opciones").last().click();
    await fill(page, "Otro servidor", google.url);
    expectFailedRequest(page, 400);
    await choose(JSON.stringify({ web: CLIENT }));
    await press(page, "Guardar y probar");
    await page.locator("[aria-invalid=true]").waitFor();
    await choose(JSON.stringify(serviceAccount().key, null, 2));
    await press(page, "Guardar y probar");
    await see(page, ROBOT);

    const trigger = { type: "poll", connection: "google-sheets", event: "new_row", args: { spreadsheet: book.id } };
    const { id } = await person.ok("automations.create", {
      ...designOf([
        {
          tool: "google-sheets_append",
          args: { spreadsheet: book.id, rows: [{ Nombre: "{{ trigger.input.row.Nombre }}" }] },
        },
      ]),
      trigger,
    });
    await page.goto(`/automations/${id}`);
    await page.getByRole("tab", { name: "Diseño" }).click();
    await page.locator(".react-flow__node").first().click();
    await press(page, "Elegir: Pestaña");
    await page.getByRole("option", { name: "Pedidos" }).click();
    await page.getByRole("button", { name: "Obtener una muestra ahora" }).dblclick();
    await see(page, "Se encontró 1 elemento");
    await see(page, "Su URL o su id.");
    await page.locator(".react-flow__node").nth(1).click();
    await see(page, "Fila de encabezados");
  });
});
