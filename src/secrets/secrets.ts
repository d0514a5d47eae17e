import { LRUCache } from "lru-cache";
import { PalancaError } from "../core/errors.ts";
import { hostMatches } from "../core/hosts.ts";
import { mapLeaves, toJson } from "../core/json.ts";
import { writeJson } from "../core/json-pieces.ts";
import { inSlices } from "../core/slices.ts";
import { MASK, type SecretField } from "./schema.ts";
import { Scrubber } from "./scrubber.ts";
import { patternOf } from "./spellings.ts";

export interface Credential {
  value: string;
  hosts: string[];
}

/** One user's secrets, opened. */
export interface Keyring {
  named: Map<string, Credential>;
  literal(sealed: string): Credential;
  scrubber: Scrubber;
}

/** Anything shorter turns up inside ordinary words, in keys and in any file, so it is masked only as a word of a value. */
const SHORTEST_ANYWHERE = 4;
/** One character is no secret, but the filler that some APIs want as the password beside a key. */
const SHORTEST_WORD = 2;
const WORD_REACH = 64;
const MASK_BYTES = Buffer.from(MASK).toString("latin1");
const scrubbers = new LRUCache<string, Scrubber>({ max: 2000, memoMethod: (value) => new Scrubber([value]) });

const wordPattern = (word: string) =>
  new RegExp(String.raw`(?<=^|[^\p{L}\p{N}]|%\w\w|\\[nrt])${patternOf(word)}(?![\p{L}\p{N}])`, "gu");

export function unbound(what: string, { hosts }: Credential, url: URL | null): string | undefined {
  if (!url || hosts.some((pattern) => hostMatches(pattern, url))) return undefined;
  return `${what} is bound to ${hosts.join(", ")} and cannot be sent to ${url.host}`;
}

/** The secrets in play for one piece of work: it hands out those of the definition's owner, and scrubs them all. */
export class Secrets {
  /** The latest first: a value that was derived from a secret is longer, and must be matched whole. */
  readonly #scrubbers: Scrubber[];
  #words: Map<string, RegExp> | undefined;

  constructor(
    private readonly owner: Keyring,
    caller: Keyring,
  ) {
    this.#scrubbers = owner === caller ? [owner.scrubber] : [owner.scrubber, caller.scrubber];
  }

  /** The value of a secret field, for a request to `url` and nowhere else. */
  reveal(field: SecretField, url: URL): string {
    return this.open(field, url);
  }

  /** As `reveal`, for a value that only its name made a secret: the 100 of `max_tokens` is ordinary text elsewhere. */
  revealGuessed(field: SecretField, url: URL): string {
    const value = this.#valueOf(field, url);
    return value.length < SHORTEST_ANYWHERE ? value : this.hide(value);
  }

  /** With no `url`, for a secret that never leaves the server. */
  open(field: SecretField, url: URL | null): string {
    return this.hide(this.#valueOf(field, url));
  }

  #valueOf(field: SecretField, url: URL | null): string {
    if (typeof field === "string") return field;
    const what = "secret" in field ? `The secret ${field.secret}` : "The stored credential";
    const credential = "secret" in field ? this.owner.named.get(field.secret) : this.owner.literal(field.sealed);
    if (!credential)
      throw new PalancaError("not_found", `${what} is not set.`, "Its owner can set it with secrets.set.");
    const problem = unbound(what, credential, url);
    if (problem) throw new PalancaError("forbidden", `${problem}.`, "Its owner can set it again for this host.");
    return credential.value;
  }

  /** Scrubs one more value from now on, such as an access token that was fetched with a secret. Returns it. */
  hide(value: string): string {
    const bare = value.trim();
    if (bare.length >= SHORTEST_ANYWHERE) {
      const scrubber = scrubbers.memo(value);
      if (!this.#scrubbers.includes(scrubber)) this.#scrubbers.unshift(scrubber);
    } else if (bare.length >= SHORTEST_WORD) this.#words = (this.#words ?? new Map()).set(bare, wordPattern(bare));
    return value;
  }

  /** Nothing that is scrubbed is longer than this. */
  get reach(): number {
    return Math.max(WORD_REACH, ...this.#scrubbers.map(({ reach }) => reach));
  }

  scrubText(text: string): string {
    let clean = this.#scrubAnywhere(text);
    if (this.#words) for (const word of this.#words.values()) clean = clean.replace(word, MASK);
    return clean;
  }

  #scrubAnywhere(text: string, mask = MASK): string {
    let clean = text;
    for (const scrubber of this.#scrubbers) clean = scrubber.scrub(clean, mask);
    return clean;
  }

  scrubBytes(bytes: Buffer): Buffer {
    const text = bytes.toString("latin1");
    const clean = this.#scrubAnywhere(text, MASK_BYTES);
    return clean === text ? bytes : Buffer.from(clean, "latin1");
  }

  /** A JSON value with no secret in any key, string or number, together with its text. */
  scrub<T>(value: T): { value: T; json: string } {
    const json = toJson(value);
    if (this.scrubText(json) === json) return { value, json };
    const leaf = (item: unknown) => {
      if (typeof item === "boolean" || item === null) return item;
      const isPart = typeof item !== "string" && !this.#words?.has(String(item));
      const clean = isPart ? this.#scrubAnywhere(String(item)) : this.scrubText(String(item));
      return clean === String(item) ? item : clean;
    };
    const clean = mapLeaves(value, leaf, (key) => this.#scrubAnywhere(key)) as T;
    const cleanJson = toJson(clean);
    return cleanJson === json ? { value, json } : { value: clean, json: cleanJson };
  }

  /** As `scrub`, for a value of any size. */
  scrubInPieces<T>(value: T): Promise<{ value: T; pieces: string[] }> {
    return inSlices(writeJson(value, this));
  }

  /** Whether no secret is near this place in a text, so that none is missed for being in two. */
  canCut(text: string, at: number): boolean {
    const { reach } = this;
    const [before, after] = [text.slice(Math.max(0, at - reach), at), text.slice(at, at + reach)];
    // A cut must not make a word of the half of one, either.
    return [before + after, before, after].every((part) => this.scrubText(part) === part);
  }
}
