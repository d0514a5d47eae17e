// How a static scan grows with steps, tools and Python, and what it does to other calls meanwhile.
import { smallCalls } from "../support/beside.mjs";
import { inParallel } from "../support/fixtures.mjs";
import { check, median } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export default async function scans({ upstream, report }) {
  const server = await startPalanca();
  const { person, assistant } = server;
  const beside = await smallCalls(server, upstream, report);
  async function measure(name, subject) {
    const scan = async () => {
      const result = await assistant.action("scans.run", subject);
      check(result.ok === false, result);
    };
    const { ms: first, ...small } = await beside(scan);
    report(name, { first, p50: await median(scan, 3), ...small });
  }
  await person.action("providers.create", { slug: "main", type: "openai_compatible", base_url: upstream });
  await person.action("tables.create", { slug: "deals" });
  const agentWith = (slug, tools) =>
    person.action("agents.create", { slug, tools, tables: ["deals"], model: { provider: "main", name: "none" } });

  const description = "Looks up or changes one record of the company's system, by its id. ".repeat(5);
  await inParallel(3000, (index) => {
    const method = ["GET", "POST", "DELETE"][index % 3];
    return person.action("tools.create", { kind: "http", slug: `t${index}`, method, url: upstream, description });
  });
  for (const count of [3, 300, 3000]) {
    await agentWith(
      `a${count}`,
      range(count, (index) => `t${index}`),
    );
    await measure(`agent with ${count} tools`, { agent: `a${count}` });
  }

  const agent = { type: "agent", agent: "a3000", input_prompt: "Go on." };
  const shapes = {
    "in a chain": (index) => ({ ...agent, from_idx: index }),
    "fully joined, half approvals": (index) => ({
      ...(index % 2 ? { type: "approval", message: "Go on?" } : agent),
      from_idx: range(index + 1, (parent) => parent),
    }),
  };
  for (const [shape, stepAt] of Object.entries(shapes))
    for (const count of [20, 200]) {
      const steps = range(count, (index) => ({ node_idx: index + 1, ...stepAt(index) }));
      const design = { name: "Benchmark", trigger: { type: "webhook" }, agents: ["a3000"], steps };
      await measure(`${count} steps ${shape}`, { automation: (await person.action("automations.create", design)).id });
    }

  for (const count of [1, 100]) {
    const code = (index) => range(20, (line) => `def f${line}(url):\n    return urlopen(url).read(${index + count})`);
    const file = (index) => [`m${index}.py`, ["from urllib.request import urlopen", ...code(index)].join("\n")];
    const files = Object.fromEntries(range(count, file));
    await person.action("skills.create", { slug: `s${count}`, files, allowed_hosts: ["*"] });
    await measure(`skill with ${count} Python files`, { skill: `s${count}` });
  }
}
