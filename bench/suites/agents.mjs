// How an agent's answer grows with the history of its session, and with the turns of one run.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { echoTool } from "../support/fixtures.mjs";
import { check, median, round } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

const REMARK = "The harvest came early this year, and the cellar is full. ".repeat(5);

/** Calls `echo` until the run has as many turns as its message begins with, then says how many messages it was sent. */
async function startModel() {
  const model = createServer(async (request, response) => {
    const { messages } = await json(request);
    const asked = messages.findLastIndex(({ role }) => role === "user");
    const turn = (messages.length - asked + 1) / 2;
    const call = { id: `call-${turn}`, type: "function", function: { name: "echo", arguments: `{"n":${turn}}` } };
    const isLast = turn >= Number.parseInt(messages[asked].content, 10);
    const seen = messages.filter(({ role }) => role !== "system").length;
    const message = isLast ? { content: `${seen} ${REMARK}` } : { content: null, tool_calls: [call] };
    const choice = {
      index: 0,
      message: { role: "assistant", ...message },
      finish_reason: isLast ? "stop" : "tool_calls",
    };
    response.setHeader("content-type", "application/json").end(JSON.stringify({ choices: [choice] }));
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  return model;
}

export default async function agents({ upstream, report }) {
  const model = await startModel();
  const { person, assistant } = await startPalanca();
  await echoTool(person, upstream);
  const base_url = `http://127.0.0.1:${model.address().port}/v1`;
  await person.action("providers.create", { slug: "main", type: "openai_compatible", base_url });
  const agent = { slug: "talker", model: { provider: "main", name: "any" }, tools: ["echo"], max_turns: 50 };
  await person.action("agents.create", agent);
  async function ask(turns, session, messagesSeen) {
    const run = await assistant.action("agents.run", { agent: "talker", message: `${turns} ${REMARK}`, session });
    check(Number.parseInt(run.output, 10) === messagesSeen, run);
  }
  await median(() => ask(5, undefined, 9), 60);

  for (const turns of [5, 50]) {
    const p50 = await median(() => ask(turns, undefined, 2 * turns - 1), 7);
    report(`one run of ${turns} turns`, { p50, perTurn: round(p50 / turns) });
  }
  const sessions = Array.from({ length: 7 }, (_, index) => `talk-${index}`);
  for (let before = 0; before <= 50; before++) {
    let next = 0;
    const p50 = await median(() => ask(1, sessions[next++], 2 * before + 1), sessions.length);
    if ([1, 5, 50].includes(before)) report(`an answer with a history of ${before}`, { p50 });
  }
  model.close();
}
