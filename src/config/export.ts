import { type Issue, invalidInput, PalancaError } from "../core/errors.ts";
import { type JsonObject, mapLeaves, toJson } from "../core/json.ts";
import { head } from "../core/text.ts";
import { credentialAt } from "../scans/text.ts";
import { nameOf, TYPES } from "./format.ts";
import { pace } from "./pace.ts";
import { CONFIG_TYPES, type ConfigDraft } from "./types.ts";

const SEARCHED_CHARS = 500_000;

function leaks(definition: JsonObject, { keyring }: ConfigDraft): Issue[] {
  const holdsSecret = (value: unknown) => {
    const text = toJson(value);
    return keyring.scrubber.scrub(text) !== text;
  };
  if (definition.type === "secret" || !holdsSecret(definition)) return [];
  return Object.keys(definition)
    .filter((field) => holdsSecret(definition[field]))
    .map((field) => ({
      path: `${definition.type} ${keyring.scrubber.scrub(nameOf(definition))}: ${field}`,
      message: "has the value of one of your secrets in plain text",
    }));
}

/** Only a guess, so it stops nothing. */
function warningsFor(definition: JsonObject): string[] {
  const { type, files, ...fields } = definition;
  const suspects = Object.entries({ ...fields, ...(files as JsonObject) }).filter(([field, value]) => {
    const isCode = /^(code|script)$|\.(py|js)$/.test(field);
    let found = false;
    mapLeaves(
      value,
      (leaf) => (found ||= typeof leaf === "string" && credentialAt(head(leaf, SEARCHED_CHARS), isCode) >= 0),
    );
    return found;
  });
  return suspects.map(([field]) => `${type} ${nameOf(definition)}: ${field} seems to hold a credential in plain text.`);
}

/** Every definition that the caller owns, by type and then by name. */
export async function exportAll(draft: ConfigDraft) {
  const breathe = pace();
  const definitions: JsonObject[] = [];
  const issues: Issue[] = [];
  const warnings: string[] = [];
  // Secrets come last, because the others give names to their literals.
  for (const type of TYPES.toReversed()) {
    const found = new Map<string, JsonObject>();
    for await (const fields of CONFIG_TYPES[type].export(draft)) {
      const definition = { type, ...fields };
      found.set(nameOf(definition), definition);
      issues.push(...leaks(definition, draft));
      warnings.push(...warningsFor(definition));
      await breathe();
    }
    for (const name of [...found.keys()].sort().reverse()) definitions.push(found.get(name) as JsonObject);
  }
  if (!issues.length) return { definitions: definitions.reverse(), warnings };
  const { message, details } = invalidInput(issues);
  const hint =
    "Nothing was exported. Take the value out, and name it as {secret: NAME}, or with palanca.secret in code.";
  throw new PalancaError("conflict", message, hint, details);
}

/** Gives every stored literal the name that it has in files, as exporting its definition does. */
export async function nameAllLiterals(draft: ConfigDraft): Promise<void> {
  const breathe = pace();
  for (const type of ["mail", "provider", "tool", "upstream", "automation"] as const)
    for await (const _ of CONFIG_TYPES[type].export(draft)) await breathe();
}
