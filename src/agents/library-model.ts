import type { LanguageModelV3, LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { LRUCache } from "lru-cache";
import type { Fetch } from "../egress/fetch.ts";
import { PROVIDER_TYPES, type Provider } from "./providers.ts";

// A library's model builds its schemas when it is made, which takes longer than all else in a turn, so it is kept. It
// has one `fetch` for good, while each turn has its own. A header that goes no further tells which turn is asking.

const TURN = "palanca-turn";
const models = new LRUCache<string, LanguageModelV3>({ max: 100 });
const turns = new Map<string, Fetch>();
let count = 0;

const fetchOfTurn: Fetch = (input, init) => {
  const { [TURN]: turn = "", ...headers } = (init?.headers ?? {}) as Record<string, string>;
  return (turns.get(turn) as Fetch)(input, { ...init, headers });
};

export interface ModelAddress {
  type: Provider["type"];
  baseURL: string;
  apiKey: string;
  name: string;
}

/** Lends `use` the library's model, and the headers with which its requests go through `fetch`. */
export async function withModel<T>(
  { type, baseURL, apiKey, name }: ModelAddress,
  fetch: Fetch,
  use: (model: LanguageModelV3, headers: LanguageModelV3CallOptions["headers"]) => PromiseLike<T>,
): Promise<T> {
  const key = JSON.stringify([type, baseURL, apiKey, name]);
  let model = models.get(key);
  if (!model) {
    model = (await PROVIDER_TYPES[type].load())({ baseURL, apiKey, fetch: fetchOfTurn }, name);
    models.set(key, model);
  }
  const turn = String(count++);
  turns.set(turn, fetch);
  try {
    return await use(model, { [TURN]: turn });
  } finally {
    turns.delete(turn);
  }
}
