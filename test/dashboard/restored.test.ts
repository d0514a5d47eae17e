import { join } from "node:path";
import { expect, test } from "vitest";
import { expectFailedRequest, noBrowser, openPage, press, see } from "../support/browser.ts";
import { runSteps } from "../support/define.ts";
import { until } from "../support/loopback.ts";
import { MASTER_KEY, runCommand, scratchFolder, startServer } from "../support/server.ts";

test.skipIf(noBrowser)("a restored run is resumed only once the person says that it did not go on", async () => {
  const original = await startServer({ PALANCA_MASTER_KEY: MASTER_KEY });
  const { id } = await runSteps(original.person, [{ type: "approval", message: "Pay?" }]);
  const file = join(scratchFolder(), "palanca.backup");
  const env = { PALANCA_MASTER_KEY: MASTER_KEY, PALANCA_DATA: scratchFolder() };
  await runCommand(["backup", file], original.env);
  await runCommand(["restore", file], env);
  const server = await startServer(env);

  const page = await openPage(server, `/runs/${id}`);
  expectFailedRequest(page, 409);
  await press(page, "Resume");
  await see(page, "This run comes from a backup");
  expect(await page.getByRole("button", { name: "Send again and resume" }).isDisabled()).toBe(true);
  await page.getByLabel("Its remaining steps did not happen").check();
  await press(page, "Send again and resume");
  await until("the run to ask again", async () => (await server.person.ok("approvals.list")).items.length);
});
