// No container engine is needed: the commands and variables of the image and of compose.yaml are run as processes.
import { execFile } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { httpTool, runSteps } from "../support/define.ts";
import { freePort, mockApi } from "../support/loopback.ts";
import { lacks, onPath } from "../support/needs.ts";
import { createDatabase } from "../support/postgres.ts";
import { MASTER_KEY, scratchFolder, startProcess, startServer } from "../support/server.ts";
import { ROOT, run } from "./install.ts";

const compose = process.env.TEST_COMPOSE ?? onPath("docker-compose");
const dockerfile = readFileSync(join(ROOT, "Dockerfile"), "utf8");

async function servicesWith(variables) {
  const folder = scratchFolder();
  cpSync(join(ROOT, "compose.yaml"), join(folder, "compose.yaml"));
  writeFileSync(join(folder, ".env"), variables.join("\n"));
  return JSON.parse(await run(folder, compose, "config", "--format", "json")).services;
}

describe.skipIf(lacks("Docker Compose", compose) || !process.env.TEST_POSTGRES_URL)("compose.yaml", () => {
  const secrets = ["POSTGRES_PASSWORD=a/password@with:signs", `PALANCA_MASTER_KEY=${MASTER_KEY}`];

  test.each(secrets.map((line) => line.split("=")[0]))("it does not start without %s", async (name) => {
    await expect(servicesWith(secrets.filter((line) => !line.startsWith(name)))).rejects.toThrow(name);
  });

  test("its server and workers run an automation, are healthy, and stop on SIGTERM", async () => {
    const { server: web, worker } = await servicesWith(secrets);
    const port = await freePort();
    // In place of the containers' network and volumes.
    const here = {
      PALANCA_DATABASE_URL: await createDatabase(process.env.TEST_POSTGRES_URL),
      PALANCA_HOST: "127.0.0.1",
      PALANCA_PORT: String(port),
      PALANCA_URL: web.environment.PALANCA_URL.replace("7420", port),
      PALANCA_DATA: scratchFolder(),
    };
    const bin = [join(ROOT, "bin/palanca.js")];
    const [server, ...workers] = await Promise.all([
      startServer({ ...web.environment, ...here }, bin),
      ...Array.from({ length: worker.deploy.replicas }, () =>
        startProcess(worker.command[0], { ...worker.environment, ...here }, bin),
      ),
    ]);
    const tool = await httpTool(server.person, (await mockApi()).url);
    expect((await runSteps(server.person, [{ tool }])).status).toBe("succeeded");

    const [program, ...args] = JSON.parse(/^HEALTHCHECK[^[]*(\[.*\])$/m.exec(dockerfile)[1]);
    const check = () => promisify(execFile)(program, args, { env: { PATH: process.env.PATH, ...here } });
    await check();
    expect(await Promise.all([server, ...workers].map(({ stop }) => stop()))).toEqual([0, 0, 0]);
    await expect(check()).rejects.toMatchObject({ code: 1 });
  });
});
