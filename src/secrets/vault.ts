import { hostAndPort } from "../core/hosts.ts";
import { parseJson, toJson } from "../core/json.ts";
import type { Database } from "../db/database.ts";
import type { Cipher } from "./cipher.ts";
import { Scrubber } from "./scrubber.ts";
import { type Credential, type Keyring, Secrets } from "./secrets.ts";

/** A shorter secret is scrubbed only from the calls that use it: elsewhere the same characters are ordinary text. */
const SHORTEST_EVERYWHERE = 8;

export class Vault {
  readonly keyring: (ownerId: string) => Promise<Keyring>;
  /** The latest scrubber of each user whose secrets this process has opened. */
  readonly #opened = new Map<string, { values: Set<string>; scrubber: Scrubber }>();

  constructor(
    private readonly db: Database,
    readonly cipher: Cipher,
  ) {
    this.keyring = db.cached((ownerId: string) => this.#open(ownerId));
  }

  /** Encrypts a literal, bound to the URL's host and port. */
  seal(value: string, url: URL | null): { sealed: string } {
    return { sealed: this.cipher.seal(toJson({ value, hosts: url ? [hostAndPort(url)] : [] } satisfies Credential)) };
  }

  unseal(sealed: string): Credential {
    return parseJson(this.cipher.open(sealed));
  }

  /** For work that `callerId` does with a definition of `ownerId`. */
  async secrets(callerId: string, ownerId = callerId): Promise<Secrets> {
    const caller = await this.keyring(callerId);
    return new Secrets(ownerId === callerId ? caller : await this.keyring(ownerId), caller);
  }

  scrubLog(line: string): string {
    return [...this.#opened.values()].reduce((rest, { scrubber }) => scrubber.scrub(rest), line);
  }

  /** Any change empties the cache of keyrings, but few are changes of this user's secrets. */
  #scrubberOf(ownerId: string, given: string[]): Scrubber {
    const values = new Set(given);
    const last = this.#opened.get(ownerId);
    if (last?.values.size === values.size && given.every((value) => last.values.has(value))) return last.scrubber;
    const scrubber = new Scrubber(values);
    this.#opened.set(ownerId, { values, scrubber });
    return scrubber;
  }

  async #open(ownerId: string): Promise<Keyring> {
    const { read } = this.db;
    const [secrets, definitions] = await Promise.all([
      read.selectFrom("secrets").select(["name", "sealed", "hosts"]).where("owner_id", "=", ownerId).execute(),
      read
        .selectFrom("definitions")
        .select("sealed")
        .distinct()
        .where("owner_id", "=", ownerId)
        .where("sealed", "is not", null)
        .execute(),
    ]);
    const named = new Map<string, Credential>(
      secrets.map(({ name, sealed, hosts }) => [name, { value: this.cipher.open(sealed), hosts: parseJson(hosts) }]),
    );
    const literals = new Map(
      definitions
        .flatMap(({ sealed }) => parseJson<string[]>(sealed ?? "[]"))
        .map((sealed) => [sealed, this.unseal(sealed)]),
    );
    const values = [...named.values(), ...literals.values()].map(({ value }) => value);
    const scrubber = this.#scrubberOf(
      ownerId,
      values.filter((value) => value.length >= SHORTEST_EVERYWHERE),
    );
    return { named, scrubber, literal: (sealed) => literals.get(sealed) ?? this.unseal(sealed) };
  }
}
