import { isStop } from "../calls/journal.ts";
import type { Pipeline } from "../calls/pipeline.ts";
import type { Tool } from "../calls/tool.ts";
import { PalancaError } from "../core/errors.ts";
import type { Ref } from "../core/fields.ts";
import { lazy } from "../core/lazy.ts";
import { observe } from "../core/observe.ts";
import type { Database } from "../db/database.ts";
import type { Stored } from "../definitions/kind.ts";
import type { Definitions } from "../definitions/store.ts";
import type { Egress } from "../egress/egress.ts";
import type { Vault } from "../secrets/vault.ts";
import type { Files } from "../sessions/files.ts";
import type { Outputs } from "../sessions/outputs.ts";
import { formatInstruction } from "./answer-format.ts";
import { type Belt, type BeltParts, beltOf } from "./belt.ts";
import { Conversation, type Task } from "./conversation.ts";
import { fileTools } from "./free-tools.ts";
import type { Message } from "./messages.ts";
import { Model } from "./model.ts";
import { providerKind } from "./providers.ts";
import { type Agent, agentKind } from "./schema.ts";
import { readHistory, readTurns, saveExchange } from "./store.ts";

interface Parts extends BeltParts {
  db: Database;
  definitions: Definitions;
  egress: Egress;
  files: Files;
  outputs: Outputs;
  pipeline: Pipeline;
  vault: Vault;
}

export class Agents {
  readonly #belt: (ownerId: string, id: string) => Promise<Belt>;
  readonly #fileTools: () => Tool[];

  constructor(private readonly parts: Parts) {
    const { db, files, settings } = parts;
    this.#belt = db.cached(async (ownerId: string, id: string) => beltOf(await this.get(ownerId, id), parts), 1000);
    this.#fileTools = lazy(() => fileTools({ db, files, outputChars: settings.limits.output_chars }));
  }

  get(userId: string, ref: Ref): Promise<Stored<Agent>> {
    return this.parts.definitions.get(agentKind, userId, ref);
  }

  belt({ ownerId, id }: Stored<Agent>): Promise<Belt> {
    return this.#belt(ownerId, id);
  }

  /** Works on a task from wherever its record ends, and answers the final text or value. */
  async converse(agent: Stored<Agent>, given: Task): Promise<unknown> {
    const { db, definitions, vault, pipeline, outputs } = this.parts;
    const { body } = agent;
    const scope = { ...given.scope, agentId: agent.id };
    const provider = await definitions.get(providerKind, agent.ownerId, body.model.provider);
    const secrets = await vault.secrets(scope.userId, provider.ownerId);
    const belt = await this.belt(agent);
    const own = [...belt.skills, ...belt.free];
    const thread = given.remembers && scope.session && { sessionId: scope.session.id, agentId: agent.id };
    const instructions = [body.instructions.trim(), given.outputSchema && formatInstruction(given.outputSchema)]
      .filter(Boolean)
      .join("\n\n");
    const system: Message[] = instructions ? [{ role: "system", text: secrets.scrubText(instructions) }] : [];
    // An agent with no tools only reads files, so that nothing leaves it but its answer.
    const hasTools = belt.tools.size || own.length || thread;
    const fileTools = this.#fileTools().filter(({ hints }) => hasTools || hints.readOnly);
    const conversation = new Conversation(
      { ...given, scope, message: secrets.scrubText(given.message) },
      {
        model: new Model(provider, body.model, secrets, scope, this.parts),
        belt,
        // A model that cannot call tools still works for an agent that has none.
        free: hasTools || given.mentionsFiles ? [...own, ...fileTools] : [],
        maxTurns: body.max_turns,
        opening: thread
          ? [...system, ...(await readHistory(db.read, thread, body.history_chars, scope.runId))]
          : system,
        recorded: given.replay ? await readTurns(db.read, scope.runId, given.place) : [],
        pipeline,
        outputs,
      },
    );
    const remember = () =>
      thread && scope.journal.record((tx) => saveExchange(tx, scope.runId, thread, conversation.exchange));
    try {
      const answer = await observe("agent", { id: agent.id, slug: body.slug }, () => conversation.finish());
      await remember();
      return answer;
    } catch (error) {
      // The next message should know of the calls that were made, even if this one ended badly.
      if (!isStop(error) && conversation.exchange.length > 1) await remember();
      throw error instanceof PalancaError
        ? PalancaError.from(secrets.scrub(error.body).value).withOutput(error.output)
        : error;
    }
  }
}
