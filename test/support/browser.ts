import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { chromium } from "playwright-core";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { lacks, onPath } from "./needs.ts";

// The first is the same engine without a browser's own windows, and takes much less CPU.
const PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
const executablePath = PROGRAMS.map(onPath).find(Boolean);
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
/** The slowest of the rules whose findings are never serious. */
const AXE_OPTIONS = { resultTypes: ["violations"], rules: { region: { enabled: false } } };

/** For `describe.skipIf`. */
export const noBrowser = lacks("Chromium", executablePath);

/** For a suite whose body starts a server. Vitest runs the body of a skipped suite, but not the hooks that would stop that. */
export const describeInBrowser = (name, body) => (noBrowser ? test.skip(name, body) : describe(name, body));

const UNUSED_FEATURES = [
  // Chromium draws its address bar's pop-ups for every new profile, which takes longer than loading the dashboard.
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton",
  "SpareRendererForSitePerProcess",
  // This list replaces Playwright's, so what it turns off for steady and offline tests is named again.
  "AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,DestroyProfileOnBrowserClose,PaintHolding",
  "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,OptimizationHints,Translate",
  "NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch",
];

const QUIET = [
  `--disable-features=${UNUSED_FEATURES.join()}`,
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** A page lives for seconds, which repays neither optimized code nor processes for the network and for drawing. */
const FRUGAL = [
  "--js-flags=--max-optimized-bytecode-size=0 --no-maglev",
  "--in-process-gpu",
  "--enable-features=NetworkServiceInProcess2",
];

export const PHONE = { viewport: { width: 390, height: 844 } };

let browser;
const opened = new Map();

afterEach(async () => {
  const watched = [...opened];
  opened.clear();
  for (const [page] of watched) await page.context().close();
  const errors = watched.flatMap(([, { errors, allowed }]) =>
    errors.filter((text) => !allowed.some((pattern) => pattern.test(text))),
  );
  expect(errors, "errors in the browser's console").toEqual([]);
});
afterAll(async () => (await browser)?.close());

/**
 * Opens a path in a browser profile of its own, which lasts for one test. `as` is a signed-in client, or null for a
 * visitor; the other options are Playwright's, such as `locale` and `colorScheme`. Any console error fails the test.
 */
export async function openPage(server, path = "/", { as = server.person, ...options } = {}) {
  browser ??= chromium.launch({ executablePath, args: [...QUIET, ...FRUGAL] });
  const context = await (await browser).newContext({
    baseURL: server.url,
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    timezoneId: "UTC",
    reducedMotion: "reduce",
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(20_000);
  const cookies = (as?.headers.cookie.split("; ") ?? []).map((cookie) => cookie.split(/=(.*)/));
  await context.addCookies(cookies.map(([name, value]) => ({ name, value, url: server.url })));
  const page = await context.newPage();
  const errors = [];
  opened.set(page, { errors, allowed: [] });
  page.on(
    "console",
    (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
  );
  page.on("pageerror", (error) => errors.push(error.stack));
  await page.goto(path);
  return page;
}

/** Chromium logs each request that fails. A test that provokes one names its status, or a pattern, here. */
export function expectFailedRequest(page, ...failures) {
  opened
    .get(page)
    .allowed.push(...failures.map((one) => new RegExp(`^Failed to load resource.*(${one.source ?? one})`)));
}

/** For any other error in the console that a test provokes. */
export const expectConsoleError = (page, pattern) => opened.get(page).allowed.push(pattern);

/** Waits until this text is on screen. */
export const see = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

/** Follows a link of the menu, and first opens the group that holds it. */
export async function goTo(page, name) {
  const link = page.locator(".nav a", { hasText: name }).last();
  await link.waitFor({ state: "attached" });
  if (!(await link.isVisible())) await link.locator("xpath=ancestor::details/summary").click();
  await link.click();
}

/** Picks from a select by its label. */
export async function choose(page, label, option) {
  await page.getByRole("combobox", { name: label, exact: true }).click();
  await page.getByRole("option", { name: option }).first().click();
}

/** Replaces the text of a field or a code editor. */
export const fill = (within, name, text) => within.getByRole("textbox", { name, exact: true }).fill(text);

/** Follows a link that downloads a file, and returns the file's text. */
export async function download(page, name) {
  const link = page.getByRole("link", { name });
  await link.waitFor();
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return text(await file.createReadStream());
}

/** Fails on any serious or critical finding of axe, and on a page that is wider than its window. */
export async function expectAccessible(page) {
  await page.locator(".loading").first().waitFor({ state: "detached" });
  if (await page.evaluate("!window.axe")) await page.evaluate(AXE);
  const violations = await page.evaluate(async (options) => (await axe.run(options)).violations, AXE_OPTIONS);
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
  expect(serious, page.url()).toEqual([]);
  expect(await page.evaluate("document.documentElement.scrollWidth - innerWidth"), page.url()).toBeLessThanOrEqual(0);
}
