import { childId } from "../../base/ids.ts";
import { parseJson, toText } from "../../base/json/json.ts";
import type { AgentEvent } from "../../capabilities/agents/conversation.ts";
import { withService } from "../../capabilities/channels/tools.ts";
import { channelTypeOf, transportOf } from "../../capabilities/channels/types.ts";
import { citedAnswer } from "../../capabilities/knowledge/citations.ts";
import { Suspended } from "../../engine/calls/suspension.ts";
import { overlay, sessionOfConversation } from "../../engine/sessions/sessions.ts";
import { piecesOf } from "../steps/message.ts";
import type { StepFields, StepType } from "../steps/step-type.ts";
import type { TurnInput } from "./advance.ts";
import { conversationInstructions, conversationTools } from "./briefing.ts";
import { tokenCapOf } from "./caps.ts";
import { historyOf, inWords } from "./history.ts";
import { lookUp, withFiles } from "./intake.ts";
import { type InConversation, record } from "./recording.ts";
import { send } from "./sending.ts";
import { type ConversationRow, contentOf, findConversation, findMessage, type MessageRow } from "./store.ts";

export type TurnStep = StepFields & { type: "turn" };

type Answer = ReturnType<typeof citedAnswer>;

/** More files than this in one burst are only named, and the agent can read them itself. */
const FILES_SHOWN = 10;

/** Shows that the agent is writing, until the returned function is called. A failure to show it harms nothing. */
async function showTyping({ channel, parts }: InConversation, { address }: ConversationRow): Promise<() => void> {
  const typing = (await transportOf(channel.body))?.typing;
  if (!typing) return () => {};
  const show = () =>
    void withService(channel, parts, (api) => typing.show(parseJson(address), channel.body, api)).catch((err) =>
      parts.log.debug({ err, channel: channel.id }, "typing could not be shown"),
    );
  show();
  const timer = setInterval(show, typing.everyMs);
  return () => clearInterval(timer);
}

/** The agent's text as it is written, for a channel whose contacts read it from Palanca. */
function streamOf({ channel, parts, conversationId, attempt }: InConversation) {
  if (channelTypeOf(channel.body).service) return undefined;
  return (event: AgentEvent) => {
    for (const piece of piecesOf(event))
      parts.db.signals.send("typed", { conversation: conversationId, run: attempt.run.id, event: piece });
  };
}

async function ask(within: InConversation, row: ConversationRow, messages: MessageRow[], enriches: boolean) {
  const { agents, db } = within.parts;
  const { run, scope, place, replay, attempt } = within.attempt;
  const isGroup = row.is_group === 1;
  const context = enriches ? overlay(await lookUp(within), scope.context) : scope.context;
  const files = messages.flatMap((message) => contentOf(message).files ?? []);
  const emit = streamOf(within);
  // A process that died may have written part of an answer, which other servers still show.
  if (replay) emit?.({ type: "reset" });
  const { value, sources } = await agents.converse(await agents.get(scope.userId, run.agent_id ?? ""), {
    message: messages.map((message) => inWords(message, isGroup)).join("\n"),
    files: files.filter(({ media_type }) => !/^(audio|video)\//.test(media_type)).slice(0, FILES_SHOWN),
    scope: { ...scope, context },
    place,
    replay,
    attempt,
    remembers: !isGroup,
    emit,
    chat: {
      instructions: conversationInstructions(within, isGroup),
      tools: conversationTools(within),
      history: (chars) => historyOf(db.read, row, run.id, chars),
    },
  });
  return citedAnswer(toText(value).trim(), sources);
}

/** Stores the answer, and sends it unless a person has taken over or an earlier message is still to go. */
async function reply(within: InConversation, { text, sources }: Answer): Promise<void> {
  const { id: runId } = within.attempt.run;
  const id = childId(runId, "answer");
  const stored = await record(within, async (update, tx) => {
    const { row } = update;
    const message = { id, author: "agent", run_id: runId, content: { text, sources } } as const;
    const isOurs = row.run_id === runId && !row.silenced;
    let added: MessageRow | undefined;
    if (text && isOurs) added = (await update.say(message, runId)) ?? (await findMessage(tx, id));
    else if (text) added = (await update.add({ state: "withheld", ...message })) ?? (await findMessage(tx, id));
    else if (isOurs) {
      // A model that says nothing must not leave the contact without a word.
      await update.handOver({ cause: "failed" }, false);
      await update.saySet("hand_over", id);
    }
    return added && { message: added, address: row.address };
  });
  if (stored?.message.sender_run === runId) await send(within, stored.message, stored.address);
}

async function answer(within: InConversation, row: ConversationRow, input: TurnInput): Promise<string | null> {
  const { run, scope } = within.attempt;
  // The run's claim then shares the next commit, and takes none of its own before the model is asked.
  scope.journal.confirm().catch(() => {});
  const stopTyping = run.agent_id && !row.silenced ? await showTyping(within, row) : undefined;
  let said: Answer;
  try {
    const messages: MessageRow[] = [];
    for (const id of input.messages ?? []) {
      const message = await findMessage(within.parts.db.read, id);
      if (message) messages.push(await withFiles(within, message, run.agent_id !== null));
    }
    if (!run.agent_id) return null;
    said = await ask(within, row, messages, input.enriches === true);
  } catch (error) {
    if (error instanceof Suspended && error.waitsFor("person"))
      await record(within, async (update) => update.row.silenced || update.saySet("approval", childId(run.id, "wait")));
    throw error;
  } finally {
    stopTyping?.();
  }
  await reply(within, said);
  return said.text;
}

/** The one step of a conversation's run. Automations cannot use it. */
export const turnStepType: StepType<TurnStep> = {
  templated: [],
  references: () => [],
  compile: () => async (given, parts) => {
    const { run, data } = given;
    const input = data.trigger.input as TurnInput;
    const row = await findConversation(parts.db.read, run.conversation_id ?? "");
    const current = await parts.channels.find(input.channel);
    if (!row || !current) return { value: null };
    const channel = { ...current, body: await parts.channels.version(input.channel, input.version) };
    // In a group each run keeps its own folder, so that no sender's tools see what was fetched for another.
    const session = row.is_group ? given.scope.session : sessionOfConversation(row.id, row.owner_id);
    const scope = { requiresContext: true, channelCap: tokenCapOf(channel), ...given.scope, session };
    const attempt = { ...given, scope };
    const within = { attempt, parts, channel, conversationId: row.id };
    if (!input.send) return { value: await answer(within, row, input) };
    const message = await findMessage(parts.db.read, input.send);
    if (message?.sender_run === run.id) await send(within, message, row.address);
    return { value: null };
  },
};
