import { expect, onTestFinished, test } from "vitest";
import { authenticator, enrol } from "../support/authenticator.ts";
import {
  choose,
  describeInBrowser,
  download,
  expectAccessible,
  expectFailedRequest,
  fill,
  openPage,
  PHONE,
  press,
  see,
} from "../support/browser.ts";
import { CLIENT, logInAt, startProvider } from "../support/openid.ts";
import { ADMIN, startServer } from "../support/server.ts";
import { teamOn } from "../support/teams.ts";

const password = "one of my own choosing";
const shown = (page, label) => page.getByRole("figure", { name: label, exact: true }).locator("pre").textContent();
const heading = (page, name) => page.getByRole("heading", { name, exact: true }).first().waitFor();
async function pick(page, menu, item) {
  await press(page, menu);
  await page.getByRole("menuitem", { name: item }).click();
}

describeInBrowser("signing in, in the browser", async () => {
  const server = await startServer();
  const { person } = server;

  test("an invited person joins on a phone in Spanish, and must set up the code that an admin requires", async () => {
    const [team, admin] = [await teamOn(server, { name: "Finanzas" }), await server.addUser("admin")];
    const page = await openPage(server, "/settings/users", { as: admin });
    expectFailedRequest(page, 409);
    await press(page, "Invite");
    await fill(page, "Email", "ana@example.com");
    await choose(page, "Teams", team.name);
    await page.getByRole("textbox", { name: "Email" }).click();
    await expectAccessible(page);
    await press(page.getByRole("dialog"), "Invite");
    const link = await shown(page, "Link");
    await expectAccessible(page);
    await press(page, "Done");
    await see(page, "Member · Finanzas");
    await expectAccessible(page);

    await page.getByRole("tab", { name: "Sign-in" }).click();
    const requirement = page.getByRole("switch", { name: "Require it of everyone" });
    await requirement.click();
    await see(page, "You do not have two-step sign-in yourself.");
    await enrol(admin);
    await requirement.click();
    onTestFinished(() => admin.ok("users.require_totp", { required: false }));
    await see(page, "Saved");

    const phone = await openPage(server, link, { as: null, ...PHONE, locale: "es-MX", colorScheme: "dark" });
    expectFailedRequest(phone, 400, 403);
    await see(phone, "Te invitaron a Finanzas.");
    await expectAccessible(phone);
    await fill(phone, "Contraseña", password);
    await press(phone, "Unirme");
    const nextCode = authenticator(await shown(phone, "Clave"));
    await fill(phone, "Código", "12345");
    await press(phone, "Activar");
    await see(phone, "no es correcto, o ya se usó");
    await expectAccessible(phone);
    await fill(phone, "Código", nextCode());
    await press(phone, "Activar");
    expect((await download(phone, "Descargar")).trim()).toBe(await shown(phone, "Códigos de recuperación"));
    await expectAccessible(phone);
    await press(phone, "Ya los guardé");
    await see(phone, /^Finanzas$/);
    await press(phone, "Menú");
    await pick(phone, "Cuenta: ana@example.com", "Tu cuenta");
    await see(phone, "Quedan 10 códigos de recuperación");
    await expectAccessible(phone);
    await press(phone, "Cambiar de teléfono");
    await fill(phone, "Código", nextCode());
    await press(phone.getByRole("dialog"), "Cambiar de teléfono");
    await shown(phone, "Clave");
    await phone.goto(link);
    await see(phone, "Este enlace ya se usó");
    await expectAccessible(phone);
  });

  test("a member changes their password and adds a code, which a sign-in then takes, also over unsaved work", async () => {
    const user = await server.addUser();
    const page = await openPage(server, "/account", { as: user });
    expectFailedRequest(page, 400, 401);
    await fill(page, "Current password", "a guess");
    await fill(page, "New password", password);
    await press(page, "Change password");
    await see(page, "is not your current password");
    await fill(page, "Current password", user.password);
    await press(page, "Change password");
    await see(page, "Your password has been changed");
    await press(page, "Set up");
    const nextCode = authenticator(await shown(page, "Key"));
    await expectAccessible(page);
    await fill(page, "Code", nextCode());
    await press(page, "Turn on");
    const [recovery] = (await shown(page, "Recovery codes")).split("\n");
    await press(page, "I have kept them");

    await user.post("/api/auth/sign-out", {});
    await fill(page, "New password", "half typed");
    await press(page, "Change password");
    await fill(page, "Password", password);
    await press(page, "Sign in");
    await fill(page, "Code", recovery);
    await press(page, "Continue");
    await see(page, "9 recovery codes left");
    expect(await page.getByRole("textbox", { name: "New password" }).inputValue()).toBe("half typed");
    await expectAccessible(page);

    await page.context().clearCookies();
    await page.goto("/runs");
    await fill(page, "Email", user.email);
    await fill(page, "Password", password);
    await press(page, "Sign in");
    await fill(page, "Code", nextCode());
    await expectAccessible(page);
    await press(page, "Continue");
    await heading(page, "Runs");
  });

  test("an admin removes a lost code, and makes a link with which the member chooses a password", async () => {
    const user = await server.addUser();
    await enrol(user);
    const page = await openPage(server, "/settings/users", { ...PHONE, locale: "es-MX" });
    await see(page, "Dos pasos");
    await expectAccessible(page);
    await pick(page, `Acciones: ${user.email}`, "Crear un enlace de contraseña");
    const link = await shown(page, "Enlace");
    await press(page, "Listo");
    await pick(page, `Acciones: ${user.email}`, "Quitar la verificación en dos pasos");
    await press(page, "Quitar la verificación en dos pasos");
    await expect.poll(async () => (await person.ok("users.get_totp")).enrolled).not.toContain(user.id);
    await page.getByRole("tab", { name: "Acceso" }).click();
    await see(page, "Dominios que pueden unirse");
    await expectAccessible(page);
    await page.goto(link);
    await fill(page, "Contraseña", password);
    await press(page, "Guardar e iniciar sesión");
    await page.waitForURL("/");
    await (await server.signIn({ email: user.email, password })).ok("users.me");
  });

  test("an admin sets up an OpenID provider, which lets in a user and keeps out a stranger", async () => {
    const page = await openPage(server, "/settings/sign-in");
    expectFailedRequest(page, 400, 401);
    // To the browser this is another site, as a real provider is, so the way back has to carry the flow's cookie.
    const provider = await startProvider(await shown(page, "Redirect URI"), "localhost");
    await fill(page, "Name", "Acme");
    await fill(page, "Issuer", server.url);
    await fill(page, "Client id", CLIENT.client_id);
    await fill(page, "Client secret", CLIENT.client_secret);
    await press(page, "Save");
    await see(page, "did not answer as an OpenID provider");
    await expectAccessible(page);
    await fill(page, "Issuer", provider.url);
    await press(page, "Save");
    await see(page, "Leave it empty to keep the stored one.");

    const button = page.getByRole("link", { name: "Continue with Acme" });
    async function enterAs(login) {
      await page.context().clearCookies();
      await page.goto("/account");
      await button.click();
      await logInAt(page, login);
    }
    await enterAs("stranger@example.com");
    await see(page, "Your email has no account here.");
    await expectAccessible(page);
    await enterAs(ADMIN.email);
    await heading(page, "Your account");

    await page.context().clearCookies();
    await fill(page, "New password", "half typed");
    await press(page, "Change password");
    await button.waitFor();
    await expectAccessible(page);
    const [tab] = await Promise.all([page.context().waitForEvent("page"), button.click()]);
    await logInAt(tab, ADMIN.email);
    await button.waitFor({ state: "detached" });
    expect(await page.getByRole("textbox", { name: "New password" }).inputValue()).toBe("half typed");
  });
});
