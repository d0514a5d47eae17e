import { hash } from "node:crypto";
import { hostAndPort } from "../core/hosts.ts";
import { isObject, type JsonObject, replaceAt, valueAt } from "../core/json.ts";
import { MASK } from "../secrets/schema.ts";
import { type FindSlots, filled, keyOf, type SecretSlot } from "../secrets/slots.ts";
import type { Draft } from "./draft.ts";

// A credential that was typed into a definition has no name, and a file holds only names. So it gets one from its
// place. While no secret has that name, the name stands for the stored value; another server asks for that secret.

/** A secret needs a host, and one that only checks webhooks is sent nowhere. */
const NOWHERE = "nowhere.invalid";

/** A definition's type and name, and where its secrets are. */
export interface Holder<Body> {
  type: string;
  name: string;
  slots: FindSlots<Body>;
}

function nameFor({ type, name }: { type: string; name: string }, slot: SecretSlot): string {
  const field = slot.path.at(-1) === "value" ? keyOf(slot).split("/").at(-2) : slot.path.at(-1);
  const words = `${name.slice(0, 32)}_${String(field).slice(0, 20)}`.replace(/\W/g, "_").replace(/^\d/, "_$&");
  return `${words}_${hash("sha256", JSON.stringify([type, name, keyOf(slot)])).slice(0, 6)}`.toUpperCase();
}

const sealedSlots = <Body>(stored: Body, { slots }: Holder<Body>) =>
  filled(stored, slots).filter(({ field }) => isObject(field) && "sealed" in field);

/** The names that have been given to stored literals in this request, each with the hosts that it is sent to. */
export const literalsOf = (_: unknown) => new Map<string, string[]>();

/** Puts names in place of the masks in `shown`, which is `stored` as its author would type it. */
export function nameLiterals<Body extends object>(shown: Body, stored: Body, holder: Holder<Body>, draft: Draft): Body {
  for (const slot of sealedSlots(stored, holder)) {
    const secret = nameFor(holder, slot);
    replaceAt(shown, slot.path, { secret });
    const urls = holder.slots(shown).flatMap(({ path, url }) => (path.join() === slot.path.join() && url) || []);
    draft.once(literalsOf).set(secret, urls.length ? urls.map((url) => hostAndPort(new URL(url))) : [NOWHERE]);
  }
  return shown;
}

/** Turns each name that stands for one of the literals in `stored` into the mask that keeps it. */
export function keepLiterals<Body extends object>(
  given: Body,
  stored: Body | undefined,
  holder: Holder<Body>,
  draft: Draft,
) {
  const kept = new Set(stored ? sealedSlots(stored, holder).map((slot) => nameFor(holder, slot)) : []);
  for (const slot of kept.size ? holder.slots(given) : []) {
    const name = nameFor(holder, slot);
    const stands = kept.has(name) && !draft.keyring.named.has(name);
    if (stands && (valueAt(given, slot.path) as JsonObject | undefined)?.secret === name)
      replaceAt(given, slot.path, MASK);
  }
}
