import { parse as parseLossless, stringify as stringifyLossless } from "lossless-json";
import { lazy } from "./lazy.ts";

// The one JSON module. An integer that a double cannot hold is a `bigint` inside Palanca, and plain digits on the wire.

export type JsonObject = Record<string, unknown>;

const LONG_NUMBER = /(?:^|[\s:,[])-?\d{16}/;
const INTEGER = /^-?\d+(\.0+)?$/;
/** Converting between digits and `bigint` is slower than linear. */
const MOST_DIGITS = 4000;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether JSON text may hold an integer that the native parser would round. */
export function hasLongNumber(text: string): boolean {
  return LONG_NUMBER.test(text);
}

function parseNumber(digits: string): number | bigint {
  const number = Number(digits);
  if (Number.isSafeInteger(number) || !INTEGER.test(digits)) return number;
  if (digits.length > MOST_DIGITS) throw new SyntaxError(`A number has more than ${MOST_DIGITS} digits`);
  return BigInt(digits.replace(/\.0+$/, ""));
}

/** Throws a SyntaxError that gives the position. `T` is the caller's word for text that Palanca wrote itself. */
export function parseJson<T = unknown>(text: string): T {
  if (!hasLongNumber(text)) return JSON.parse(text);
  return parseLossless(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as T;
}

/** The value, or `undefined` when the text is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function toJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent) ?? "null";
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return stringifyLossless(value, undefined, indent) ?? "null";
  }
}

/** A value inside a sentence, a URL or a header: text as it is, anything else as JSON. */
export function toText(value: unknown): string {
  return typeof value === "string" ? value : toJson(value);
}

export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((item) => isDeeperThan(item, levels - 1));
  for (const key in value) if (isDeeperThan((value as JsonObject)[key], levels - 1)) return true;
  return false;
}

/** A copy of a JSON value with every leaf, and optionally every key, replaced. */
export function mapLeaves(value: unknown, leaf: (value: unknown) => unknown, key?: (key: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, leaf, key));
  if (!isObject(value)) return leaf(value);
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [key ? key(name) : name, mapLeaves(item, leaf, key)]),
  );
}

export type Path = readonly (string | number)[];

/** Follows own properties and array indexes only, so `constructor` or `length` is missing like any other name. */
export function valueAt(value: unknown, path: Path): unknown {
  let current = value;
  for (const key of path) {
    if (typeof current !== "object" || current === null) return undefined;
    if (!Object.prototype.propertyIsEnumerable.call(current, key)) return undefined;
    current = (current as JsonObject)[key];
  }
  return current;
}

/** Replaces the value at a path that exists. */
export function replaceAt(value: object, path: Path, replacement: unknown): void {
  (valueAt(value, path.slice(0, -1)) as JsonObject)[path.at(-1) as string] = replacement;
}

// Libraries that call the native JSON functions themselves (MCP, the model providers) would round or refuse a long
// integer. It passes through them as a marked string: `shield` before they see a value, `unshield` on what they write.
// The mark is drawn on first use, because loading `crypto` would slow every command of the CLI.
const mark = lazy(() => `int-${crypto.getRandomValues(new Uint32Array(3)).join("")}:`);
/** The quotes are escaped where JSON text is itself inside JSON, as a tool call's arguments are. */
const marked = lazy(() => new RegExp(String.raw`\\?"${mark()}(-?\d+)\\?"`, "g"));

export function shield<T>(value: T): T {
  return mapLeaves(value, (leaf) => (typeof leaf === "bigint" ? mark() + leaf : leaf)) as T;
}

/** JSON text whose long integers survive `JSON.parse`. Other text is returned as it is. */
export function shieldText(text: string): string {
  const value = hasLongNumber(text) ? tryParseJson(text) : undefined;
  return value === undefined ? text : JSON.stringify(shield(value));
}

export function unshield(text: string): string {
  return text.includes(mark()) ? text.replace(marked(), "$1") : text;
}
