import type { Sliced } from "../async/slices.ts";
import { head } from "../text/text.ts";
import { isDeeperThan, isObject, type JsonObject, parseJson, toJson } from "./json.ts";
import { isExact } from "./numbers.ts";

// JSON of any size, read and written in steps. This only finds the places to cut: each piece goes through `parseJson`
// or `toJson`, and a small value is one piece.

/** In bytes or characters. A piece takes less than a millisecond. */
const PIECE = 64 * 1024;

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [
  34, 92, 44, 58, 91, 93, 123, 125,
];
const AFTER_VALUE = new Set([undefined, COMMA, CLOSE_LIST, CLOSE_OBJECT]);
const isSpace = (byte?: number) => byte === 32 || byte === 10 || byte === 13 || byte === 9;

const tooDeep = () => new RangeError("It is nested too deeply");

function parseWithin(text: string, levels: number): unknown {
  const value = parseJson(text);
  if (text.length > 2 * levels && isDeeperThan(value, levels)) throw tooDeep();
  return value;
}

class Reader {
  #at = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly piece: number,
  ) {}

  *whole(levels: number): Sliced<unknown> {
    const value = yield* this.#value(levels);
    this.#expect(undefined);
    return value;
  }

  #peek(): number | undefined {
    while (isSpace(this.bytes[this.#at])) this.#at++;
    return this.bytes[this.#at];
  }

  #expect(...allowed: (number | undefined)[]): number | undefined {
    const byte = this.#peek();
    if (!allowed.includes(byte)) throw new SyntaxError();
    this.#at++;
    return byte;
  }

  #take(end: number): string {
    const text = this.bytes.toString("utf8", this.#at, end);
    this.#at = end;
    return text;
  }

  /** Where the items that fit in `size` bytes end, at a comma or a closing bracket, or -1 if not even one fits. */
  #endOfItems(size: number): number {
    const { bytes } = this;
    const limit = Math.min(bytes.length, this.#at + size);
    let end = -1;
    for (let at = this.#at, depth = 0; at < limit; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        for (at++; at < limit && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      } else if (byte === COMMA) {
        if (!depth) end = at;
      } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
      else if ((byte === CLOSE_LIST || byte === CLOSE_OBJECT) && !depth--) return at;
    }
    return end;
  }

  *#value(levels: number): Sliced<unknown> {
    const byte = this.#peek();
    if (byte === QUOTE) return yield* this.#text();
    if (byte === OPEN_LIST || byte === OPEN_OBJECT) return yield* this.#container(byte === OPEN_LIST, levels);
    let end = this.#at;
    while (!AFTER_VALUE.has(this.bytes[end])) end++;
    return parseJson(this.#take(end));
  }

  *#text(): Sliced<string> {
    const { bytes } = this;
    this.#expect(QUOTE);
    let text = "";
    for (; bytes[this.#at] !== QUOTE; yield) {
      if (this.#at >= bytes.length) throw new SyntaxError();
      const limit = Math.min(bytes.length, this.#at + this.piece);
      let end = this.#at;
      // A cut falls neither inside an escape nor inside a character.
      while (end < limit && bytes[end] !== QUOTE) end += bytes[end] !== BACKSLASH ? 1 : bytes[end + 1] === 117 ? 6 : 2;
      while (((bytes[end] ?? 0) & 0xc0) === 0x80) end++;
      text += JSON.parse(`"${this.#take(end)}"`);
    }
    this.#at++;
    return text;
  }

  *#container(isList: boolean, levels: number): Sliced<unknown> {
    if (!levels) throw tooDeep();
    const close = isList ? CLOSE_LIST : CLOSE_OBJECT;
    const whole = isList ? [] : Object.create(null);
    this.#at++;
    if (this.#peek() === close) this.#at++;
    else {
      do {
        if (this.#peek() === close || this.#peek() === COMMA) throw new SyntaxError();
        const end = this.#endOfItems(this.piece);
        yield;
        if (end >= 0 && isList) for (const item of parseWithin(`[${this.#take(end)}]`, levels) as []) whole.push(item);
        else if (end >= 0) Object.assign(whole, parseWithin(`{${this.#take(end)}}`, levels));
        else if (isList) whole.push(yield* this.#value(levels - 1));
        else {
          const key = yield* this.#text();
          this.#expect(COLON);
          whole[key] = yield* this.#value(levels - 1);
        }
      } while (this.#expect(COMMA, close) === COMMA);
    }
    // It was built without a prototype, so that `__proto__` is an ordinary key.
    return isList ? whole : Object.setPrototypeOf(whole, Object.prototype);
  }
}

/** `parseJson` for UTF-8, with or without its byte order mark. Throws a RangeError for more than `levels` of nesting. */
export function* readJson(given: Buffer, levels: number, piece = PIECE): Sliced<unknown> {
  const bytes = given[0] === 0xef && given[1] === 0xbb && given[2] === 0xbf ? given.subarray(3) : given;
  try {
    if (bytes.length > piece) return yield* new Reader(bytes, piece).whole(levels);
  } catch (error) {
    // Only the whole text gives an error its position.
    if (!(error instanceof SyntaxError)) throw error;
  }
  return parseWithin(bytes.toString(), levels);
}

const ITEM_CHARS = 8;

/** The approximate length of a value's JSON. It stops counting once that exceeds `max`. */
export function sizeOf(value: unknown, max: number): number {
  if (typeof value === "string") return ITEM_CHARS + value.length;
  if (isExact(value)) return value.text.length;
  let size = ITEM_CHARS;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && size <= max; index++) size += sizeOf(value[index], max - size);
  } else if (isObject(value)) {
    for (const key in value) {
      size += key.length + sizeOf(value[key], max - size);
      if (size > max) break;
    }
  }
  return size;
}

/** Gets each small part of a value as it is written, and may return a replacement. */
export interface Filter {
  scrub<T>(part: T): { value: T; json: string };
  /** Whether the two halves of a text may be handed to `scrub` one by one. */
  canCut(text: string, at: number): boolean;
}

const NO_FILTER: Filter = { scrub: (value) => ({ value, json: toJson(value) }), canCut: () => true };

/** Each method returns the value that it has written: the one that it was given, unless the filter changed a part. */
class Writer {
  readonly pieces: string[] = [];

  constructor(
    private readonly filter: Filter,
    private readonly piece: number,
  ) {}

  *value(value: unknown): Sliced<unknown> {
    if (sizeOf(value, this.piece) > this.piece) {
      if (typeof value === "string") return yield* this.#text(value);
      if (Array.isArray(value)) return yield* this.#list(value);
      if (isObject(value) && typeof value.toJSON !== "function") return yield* this.#object(value);
    }
    const written = this.filter.scrub(value);
    this.pieces.push(written.json);
    return written.value;
  }

  /** Writes a part without its quotes or brackets. */
  #inside<T>(part: T, before = ""): T {
    const { value, json } = this.filter.scrub(part);
    this.pieces.push(before + json.slice(1, -1));
    return value;
  }

  *#text(text: string): Sliced<string> {
    let [written, isSame] = ["", true];
    this.pieces.push('"');
    let [from, to] = [0, 0];
    for (const { length } of piecesOf(text, this.piece)) {
      yield;
      to += length;
      if (to < text.length && !this.filter.canCut(text, to)) continue;
      const part = text.slice(from, to);
      const clean = this.#inside(part);
      written += clean;
      isSame &&= clean === part;
      from = to;
    }
    this.pieces.push('"');
    return isSame ? text : written;
  }

  /** Groups items into runs that fill one piece. An item larger than a piece gets a run of its own. */
  *#runs<T>(items: T[], sizeOfItem: (item: T) => number): Generator<{ run: T[]; isLarge: boolean; comma: string }> {
    for (let [from, to] = [0, 0]; from < items.length; from = to) {
      let size = 0;
      for (; to < items.length; to++) {
        size += sizeOfItem(items[to] as T);
        if (size > this.piece) break;
      }
      const isLarge = to === from;
      if (isLarge) to++;
      yield { run: items.slice(from, to), isLarge, comma: from ? "," : "" };
    }
  }

  *#list(list: unknown[]): Sliced<unknown[]> {
    const written: unknown[][] = [];
    let isSame = true;
    this.pieces.push("[");
    for (const { run, isLarge, comma } of this.#runs(list, (item) => sizeOf(item, this.piece))) {
      yield;
      if (isLarge) this.pieces.push(comma);
      const clean = isLarge ? [yield* this.value(run[0])] : this.#inside(run, comma);
      isSame &&= isLarge ? clean[0] === run[0] : clean === run;
      written.push(clean);
    }
    this.pieces.push("]");
    return isSame ? list : ([] as unknown[]).concat(...written);
  }

  *#object(object: JsonObject): Sliced<JsonObject> {
    const keys = Object.keys(object).filter((key) => object[key] !== undefined);
    const written: JsonObject[] = [];
    let isSame = true;
    this.pieces.push("{");
    for (const { run, isLarge, comma } of this.#runs(keys, (key) => key.length + sizeOf(object[key], this.piece))) {
      yield;
      if (isLarge) {
        const [key] = run as [string];
        const [name = key] = Object.keys(this.filter.scrub({ [key]: null }).value);
        this.pieces.push(`${comma}${toJson(name)}:`);
        const clean = yield* this.value(object[key]);
        isSame &&= name === key && clean === object[key];
        written.push({ [name]: clean });
      } else {
        const part = Object.fromEntries(run.map((key) => [key, object[key]]));
        written.push(this.#inside(part, comma));
        isSame &&= written.at(-1) === part;
      }
    }
    this.pieces.push("}");
    return isSame ? object : Object.fromEntries(written.flatMap(Object.entries));
  }
}

/** A value's JSON text, in pieces that hold whole characters, and the value that this text stands for. */
export function* writeJson<T>(value: T, filter = NO_FILTER, piece = PIECE): Sliced<{ value: T; pieces: string[] }> {
  const writer = new Writer(filter, piece);
  return { value: (yield* writer.value(value)) as T, pieces: writer.pieces };
}

/** The first `chars` of a value's JSON. The rest of a large value is never written. */
export function startOfJson(value: unknown, chars: number): string {
  const writer = new Writer(NO_FILTER, chars);
  const { pieces } = writer;
  let length = 0;
  let counted = 0;
  for (const _ of writer.value(value)) {
    while (counted < pieces.length) length += pieces[counted++]?.length ?? 0;
    if (length > chars) break;
  }
  return head(pieces.join(""), chars);
}

/** The pieces of a text, in UTF-8. */
export function* encode(pieces: string[]): Sliced<Buffer> {
  let length = 0;
  for (const piece of pieces) {
    length += Buffer.byteLength(piece);
    yield;
  }
  const bytes = Buffer.allocUnsafe(length);
  let at = 0;
  for (const piece of pieces) {
    at += bytes.write(piece, at);
    yield;
  }
  return bytes;
}

/** A text in pieces that hold whole characters. */
export function piecesOf(text: string, piece = PIECE): string[] {
  const pieces: string[] = [];
  for (let at = 0; at < text.length; at += pieces.at(-1)?.length ?? 0) pieces.push(head(text.slice(at), piece));
  return pieces;
}

/** A value's JSON, ready to send. A short one stays a string, which is cheaper for a socket than a buffer. */
export function* jsonToSend(value: unknown): Sliced<string | Buffer> {
  const { pieces } = yield* writeJson(value);
  return pieces.length === 1 ? (pieces[0] as string) : yield* encode(pieces);
}
