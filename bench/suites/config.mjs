// palanca apply and export, from the command's start to its end, with few definitions and with many.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { stringify } from "yaml";
import { echoTool } from "../support/fixtures.mjs";
import { check, forSeconds, loop, round, timed } from "../support/measure.mjs";
import { BIN, startPalanca } from "../support/processes.mjs";

/** Of each ten, seven are tools, two are agents with three tools each, and one is an automation. */
function definition(n, title) {
  const first = n - (n % 10);
  if (n % 10 === 9) {
    const steps = [{ node_idx: 1, from_idx: 0, type: "agent", agent: `a${n - 1}`, input_prompt: title }];
    const trigger = { type: "cron", cron: "0 9 * * 1", timezone: "America/Santiago" };
    return { type: "automation", name: `Job ${n}`, trigger, agents: [`a${n - 1}`], steps };
  }
  if (n % 10 > 6) {
    const tools = [0, 1, 2].map((offset) => `t${first + offset}`);
    const model = { provider: "main", name: "any" };
    return { type: "agent", slug: `a${n}`, instructions: `${title}\nBe brief.\n`, model, tools };
  }
  return {
    type: "tool",
    kind: "http",
    slug: `t${n}`,
    title,
    url: `https://api.example.com/things${n}/:id`,
    parameters: { type: "object", properties: { id: { type: "string" }, [`field${n}`]: { type: "integer" } } },
    auth: { type: "bearer", token: { secret: "TOKEN" } },
  };
}

export default async function config({ upstream, report }) {
  for (const count of [10, 500, 2000]) {
    const server = await startPalanca();
    const { person, assistant } = server;
    await echoTool(person, upstream);
    await person.action("secrets.set", { name: "TOKEN", value: "a-bench-token", hosts: ["api.example.com"] });
    await person.action("providers.create", { slug: "main", type: "openai_compatible", base_url: upstream });
    const small = async () =>
      check((await assistant.action("tools.call", { tool: "echo", args: { n: 1 } })).output.body.n === 2);
    await loop(small, 1, forSeconds(0.3));

    const [typed, exported] = ["typed", "exported"].map((name) => join(server.env.PALANCA_DATA, name));
    mkdirSync(typed);
    const write = (title) => {
      for (let n = 0; n < count; n++) writeFileSync(join(typed, `${n}.yaml`), stringify(definition(n, title)));
    };
    async function measure(name, args, expected) {
      const env = { PALANCA_URL: server.url, PALANCA_TOKEN: server.token };
      let [busy, longest] = [true, 0];
      const run = async () => {
        const { stdout } = await promisify(execFile)(process.execPath, [BIN, ...args], { env, maxBuffer: 2 ** 27 });
        check(stdout.includes(expected), stdout.slice(-300));
      };
      async function watch() {
        while (busy) {
          longest = Math.max(longest, await timed(small));
          await new Promise((resolve) => setTimeout(resolve, 20));
        }
      }
      const cpu = server.cpuMs();
      const [ms] = await Promise.all([timed(run).finally(() => (busy = false)), watch()]);
      report(`${count}: ${name}`, {
        ms: round(ms),
        serverCpuMs: server.cpuMs() - cpu,
        slowestSmallCall: round(longest),
      });
    }
    write("First");
    await measure("apply, all new", ["apply", typed], `${count} created`);
    await measure("apply, no change", ["apply", typed], "No changes");
    write("Second");
    await measure("apply, all changed", ["apply", typed], `${count} updated`);
    await measure("export", ["export", exported], `Exported ${count + 3} `);
    await measure("export again", ["export", exported], `Exported ${count + 3} `);
    await server.stop();
  }
}
