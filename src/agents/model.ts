import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
} from "@ai-sdk/provider";
import type { Scope } from "../calls/call.ts";
import { isStop } from "../calls/journal.ts";
import type { Tool } from "../calls/tool.ts";
import { messageOf, PalancaError } from "../core/errors.ts";
import { type JsonObject, unshield } from "../core/json.ts";
import { limitVariable } from "../core/limits.ts";
import { perObject } from "../core/memo.ts";
import { observe } from "../core/observe.ts";
import { plainSchema } from "../core/plain-schema.ts";
import type { Settings } from "../core/settings.ts";
import { head } from "../core/text.ts";
import type { Stored } from "../definitions/kind.ts";
import { type Egress, NetworkError } from "../egress/egress.ts";
import { type Fetched, fetchThrough } from "../egress/fetch.ts";
import { withRetries } from "../egress/retries.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { withModel } from "./library-model.ts";
import { type Message, type Said, saysSomething, toPrompt } from "./messages.ts";
import { baseUrlOf, type Provider } from "./providers.ts";
import type { Agent } from "./schema.ts";
import { scrubbedStream } from "./scrubbed-stream.ts";

export interface Reply {
  said: Said[];
  inputTokens: number;
  outputTokens: number;
}

type Generated = Pick<LanguageModelV3GenerateResult, "content" | "finishReason" | "usage">;

const RETRIES = { max_attempts: 4, delay_ms: 500, multiplier: 2 };

const schemaForModels = perObject((schema: JsonObject) => plainSchema(schema));

async function streamed(
  model: LanguageModelV3,
  options: LanguageModelV3CallOptions,
  onText: (delta: string) => void,
): Promise<Generated> {
  const blocks = new Map<string, LanguageModelV3Content>();
  for await (const part of (await model.doStream(options)).stream) {
    if (part.type === "error") throw part.error;
    if (part.type === "finish") return { ...part, content: [...blocks.values()] };
    if (part.type === "tool-call") blocks.set(`call ${blocks.size}`, part);
    const type = /^(text|reasoning)-/.exec(part.type)?.[1] as "text" | "reasoning" | undefined;
    if (!type || !("id" in part)) continue;
    const block = (blocks.get(`${type} ${part.id}`) ?? { type, text: "" }) as Extract<
      LanguageModelV3Content,
      { text: string }
    >;
    if ("delta" in part) block.text += part.delta;
    if ("providerMetadata" in part && part.providerMetadata) block.providerMetadata = part.providerMetadata;
    if (part.type === "text-delta") onText(part.delta);
    blocks.set(`${type} ${part.id}`, block);
  }
  throw new Error("the stream ended before the answer did");
}

function toSaid(part: LanguageModelV3Content, meant: (name: string) => string): Said[] {
  const metadata = part.providerMetadata;
  if (part.type === "tool-call")
    return [{ type: "call", id: part.toolCallId, name: meant(part.toolName), input: unshield(part.input), metadata }];
  return part.type === "reasoning" || (part.type === "text" && part.text)
    ? [{ type: part.type, text: part.text, metadata }]
    : [];
}

function providerError(error: unknown, slug: string): PalancaError {
  const { statusCode: status, cause } = Object(error) as { statusCode?: number; cause?: unknown };
  const ours = [error, cause].find((one) => one instanceof PalancaError);
  if (ours?.code === "timeout")
    return new PalancaError("timeout", ours.message, `Try again, or raise ${limitVariable("model_ms")}.`);
  if (ours && ours.code !== "upstream_error") return ours;
  const failed = status && status >= 400;
  const reason = head(messageOf(ours ?? (error instanceof Error ? error : (Object(error).message ?? error))), 1000);
  const hint =
    status === 401 || status === 403
      ? "Check the provider's api_key."
      : status === 429 || (status ?? 0) >= 500
        ? `It was tried ${RETRIES.max_attempts} times. Check the account's quota, or try again later.`
        : "Check the provider's base_url and the agent's model name.";
  return new PalancaError(
    "provider_error",
    `The provider "${slug}" ${failed ? `answered ${status}` : "gave no usable answer"}: ${reason}`,
    hint,
    failed ? { status } : undefined,
  );
}

/** One agent's model, asked one turn at a time so that each turn can be recorded. */
export class Model {
  constructor(
    private readonly provider: Stored<Provider>,
    private readonly choice: Agent["model"],
    private readonly secrets: Secrets,
    private readonly scope: Scope,
    private readonly parts: { egress: Egress; settings: Settings },
  ) {}

  #send(request: Fetched) {
    const { egress, settings } = this.parts;
    const { journal, signal } = this.scope;
    let begun = false;
    const sink: Fetched["sink"] =
      request.sink &&
      ((reply) => {
        begun = true;
        return (request.sink as NonNullable<Fetched["sink"]>)(reply);
      });
    const outbound = { trusted: this.provider.trusted, timeoutMs: settings.limits.model_ms, ...request, sink, signal };
    return withRetries(RETRIES, signal, async () => {
      await journal.confirm();
      return egress.send(outbound).catch((error) => {
        // Part of the answer has already been passed on, or the whole wait has been spent once.
        throw error instanceof NetworkError && (begun || error.code === "timeout")
          ? PalancaError.from(error.body)
          : error;
      });
    });
  }

  ask(messages: Message[], tools: Map<string, Tool>, onText?: (delta: string) => void): Promise<Reply> {
    const subject = { provider: this.provider.body.type, model: this.choice.name };
    return observe("turn", subject, () => this.#ask(messages, tools, onText));
  }

  async #ask(messages: Message[], tools: Map<string, Tool>, onText?: (delta: string) => void): Promise<Reply> {
    const { body } = this.provider;
    const baseURL = baseUrlOf(body);
    const apiKey = body.api_key ? this.secrets.reveal(body.api_key, new URL(baseURL)).trim() : "";
    const address = { type: body.type, baseURL, apiKey, name: this.choice.name };
    const fetch = fetchThrough((request) => this.#send(request), Boolean(onText));
    // Gemini refuses a whole request in which a function's name starts with a digit or a dash.
    const spell = (name: string) => (body.type === "google" && /^[\d-]/.test(name) ? `_${name}`.slice(0, 64) : name);
    const meant = (name: string) =>
      tools.has(name) ? name : ([...tools.keys()].find((known) => spell(known) === name) ?? name);
    const stream = onText && scrubbedStream(this.secrets, onText);
    const options: LanguageModelV3CallOptions = {
      prompt: messages.filter(saysSomething).map((message) => toPrompt(message, spell)),
      tools: [...tools].map(([name, tool]) => ({
        type: "function",
        name: spell(name),
        description: tool.description || tool.title,
        inputSchema: schemaForModels(tool.parameters),
      })),
      temperature: this.choice.temperature,
      maxOutputTokens: this.choice.max_output_tokens,
    };
    let generated: Generated;
    try {
      generated = await withModel(address, fetch, (model, headers) =>
        stream
          ? streamed(model, { ...options, headers: { ...headers, "accept-encoding": "identity" } }, stream.write)
          : model.doGenerate({ headers, ...options }),
      );
      stream?.end();
    } catch (error) {
      this.scope.signal?.throwIfAborted();
      throw isStop(error) ? error : providerError(error, body.slug);
    }
    const { content, finishReason, usage } = generated;
    if (finishReason.unified === "length") {
      throw new PalancaError(
        "provider_error",
        "The model's answer was cut off at its token limit.",
        "Raise the agent's model.max_output_tokens, or ask for less.",
      );
    }
    if (finishReason.unified === "content-filter" || finishReason.unified === "error") {
      throw new PalancaError(
        "provider_error",
        `The provider ended the answer early (${finishReason.raw ?? finishReason.unified}).`,
        "Try again, or reword the message.",
      );
    }
    return {
      said: this.secrets.scrub(content.flatMap((part) => toSaid(part, meant))).value,
      inputTokens: usage.inputTokens.total ?? 0,
      outputTokens: usage.outputTokens.total ?? 0,
    };
  }
}
