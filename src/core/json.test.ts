import fc from "fast-check";
import { expect, test } from "vitest";
import { isDeeperThan, parseJson, shield, shieldText, toJson, unshield, valueAt } from "./json.ts";
import { encode, readJson, writeJson } from "./json-pieces.ts";
import { atOnce } from "./slices.ts";

const long = fc.oneof(fc.bigInt(2n ** 53n, 2n ** 64n), fc.bigInt(-(2n ** 63n), -(2n ** 53n)));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: "small" },
    long,
    fc.maxSafeInteger(),
    fc.string({ unit: "binary" }),
    fc.constantFrom(null, true, false, 0.5, "9007199254740993", ": 9007199254740993"),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(fc.string(), tie("value"), { maxKeys: 4, noNullPrototype: true }),
  ),
}));

test("any value comes back from its text, with or without indentation", () => {
  fc.assert(
    fc.property(value, fc.constantFrom(undefined, 2), (given, indent) => {
      expect(parseJson(toJson(given, indent))).toEqual(given);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a shielded value survives the native parser and serialiser", () => {
  fc.assert(
    fc.property(value, (given) => {
      expect(unshield(JSON.stringify(shield(given)))).toBe(toJson(given));
      expect(unshield(JSON.stringify(JSON.parse(shieldText(toJson(given)))))).toBe(toJson(given));
    }),
    { seed: 2, numRuns: 300 },
  );
});

const piece = fc.integer({ min: 2, max: 60 });

test("a value is written and read in pieces as it is whole", () => {
  fc.assert(
    fc.property(value, fc.constantFrom(undefined, 1), piece, (given, indent, size) => {
      const { value: same, pieces } = atOnce(writeJson(given, undefined, size));
      expect(same).toBe(given);
      expect(atOnce(encode(pieces)).toString()).toBe(toJson(given));
      const text = toJson(given, indent);
      const escaped = text.replace(/[^\n -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
      for (const json of [text, escaped]) {
        const steps = readJson(Buffer.from(json), 64, size);
        expect(toJson(atOnce(steps))).toBe(toJson(given));
      }
    }),
    { seed: 3, numRuns: 500 },
  );
});

test("broken or odd text is read in pieces as it is whole", () => {
  const outcome = (read) => {
    try {
      return read();
    } catch (error) {
      return error.message;
    }
  };
  const insert = fc.constantFrom("", ...',:[]{}"\\ 1e\n', '"__proto__":{"a":1},', '"a":1,"a":2,', "\\u12");
  fc.assert(
    fc.property(value, fc.nat(), fc.nat(2), insert, piece, (given, place, cut, inserted, size) => {
      const text = toJson([given, { "": given }]);
      const at = place % text.length;
      const bytes = Buffer.from(text.slice(0, at) + inserted + text.slice(at + cut));
      expect(outcome(() => atOnce(readJson(bytes, 64, size)))).toEqual(outcome(() => parseJson(bytes.toString())));
    }),
    { seed: 4, numRuns: 3000 },
  );
});

test("text in pieces keeps its limit on nesting, and its own __proto__", () => {
  const read = (text, levels) => atOnce(readJson(Buffer.from(text), levels, 8));
  const text = '{"__proto__":{"admin":["a long text"]},"b":[[[1]]]}';
  expect(Object.entries(read(text, 4))).toEqual(Object.entries(JSON.parse(text)));
  expect(Object.getPrototypeOf(read(text, 4))).toBe(Object.prototype);
  for (const levels of [1, 2, 3]) expect(() => read(text, levels)).toThrow(RangeError);
});

test("text with a long integer is read as other text is", () => {
  const parsed = parseJson('{"a":1,"a":2,"__proto__":{"admin":true},"id":9007199254740993}');
  expect(Object.entries(parsed)).toEqual([
    ["a", 2],
    ["__proto__", { admin: true }],
    ["id", 9007199254740993n],
  ]);
  expect(parsed.admin).toBeUndefined();
  expect(() => parseJson(`[${"9".repeat(5000)}]`)).toThrow(/more than 4000 digits/);
});

test("nesting is counted in levels", () => {
  expect([isDeeperThan([[1]], 2), isDeeperThan([[{}]], 2)]).toEqual([false, true]);
});

test("a path finds only what the data itself holds", () => {
  const data = { list: ["a"] };
  expect(
    [["list", 0], ["list", "length"], ["constructor"], ["list", 0, "length"]].map((path) => valueAt(data, path)),
  ).toEqual(["a", undefined, undefined, undefined]);
});

test("a long integer that is written with a point keeps its digits", () => {
  expect(parseJson("[9007199254740993.0, -9007199254740993.00, 5.0]")).toEqual([
    9007199254740993n,
    -9007199254740993n,
    5,
  ]);
});
