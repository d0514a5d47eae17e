import fc from "fast-check";
import { expect, test } from "vitest";
import { atOnce } from "../async/slices.ts";
import { head } from "../text/text.ts";
import {
  hasLongNumber,
  isDeeperThan,
  isObject,
  parseJson,
  parseVerbatim,
  shield,
  shieldText,
  toJson,
  unshield,
  valueAt,
} from "./json.ts";
import { encode, readJson, startOfJson, writeJson } from "./json-pieces.ts";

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

test("the start of a value's JSON is that of the whole, and the rest is not written", () => {
  fc.assert(
    fc.property(value, piece, (given, chars) => {
      expect(startOfJson(given, chars)).toBe(head(toJson(given), chars));
    }),
    { seed: 4, numRuns: 500 },
  );
  const unwritable = { toJSON: () => expect.unreachable() };
  expect(startOfJson([...Array(100).fill(1), unwritable], 10)).toBe("[1,1,1,1,1");
});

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

const digits = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(..."0123456789"), minLength, maxLength });
const numberText = fc
  .tuple(
    fc.constantFrom("", "-"),
    fc.bigInt(0n, 10n ** 22n).chain((whole) => fc.nat(22).map((cut) => whole / 10n ** BigInt(cut))),
    fc.option(digits(1, 30)),
    fc.option(fc.integer({ min: -999, max: 999 }), { freq: 2 }),
  )
  .map(
    ([sign, whole, fraction, exponent]) =>
      `${sign}${whole}${fraction ? `.${fraction}` : ""}${exponent === null ? "" : `e${exponent}`}`,
  );

/** The number times 10^1100, worked out without the code under test. */
function scaled(text) {
  const [, whole, fraction = "", exponent = 0] = /^(-?\d+)(?:\.(\d+))?(?:e([-+]?\d+))?$/.exec(text);
  return BigInt(whole + fraction) * 10n ** BigInt(1100 + Number(exponent) - fraction.length);
}

test("any number keeps its value, also through a worker's copy and a library", () => {
  fc.assert(
    fc.property(numberText, fc.constantFrom("[@]", '{"a": @}', "[1,\n@ ]"), (text, frame) => {
      const json = frame.replace("@", text);
      const parsed = parseJson(json);
      expect(scaled(toJson(Object.values(parsed).at(-1)))).toBe(scaled(text));
      expect(toJson(structuredClone(parsed))).toBe(toJson(parsed));
      expect(unshield(JSON.stringify(JSON.parse(shieldText(json))))).toBe(toJson(parsed));
      expect(toJson(parseVerbatim(text))).toBe(text);
    }),
    { seed: 5, numRuns: 3000 },
  );
});

test.each([
  "1.123456789012345678",
  "1e999",
  "-1E-999",
  "1782950400.000200",
  "1782950400.000000",
  "0.10000000000000001",
])("%s is kept as written, and is no object", (text) => {
  const parsed = parseJson(`{"n":${text}}`);
  expect(toJson(parsed)).toBe(`{"n":${text}}`);
  expect([isObject(parsed.n), valueAt(parsed, ["n", "text"]), isDeeperThan(parsed, 1)]).toEqual([
    false,
    undefined,
    false,
  ]);
});

test("doubles, and digits inside text, stay with the native parser", () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true, min: -9e15, max: 9e15 }), (double) => !hasLongNumber(`[${double}]`)),
    { seed: 6, numRuns: 1000 },
  );
  expect(hasLongNumber('[10.50, 1.2345678901234568e-05, "1782950400.000200", "a4e999, b"]')).toBe(false);
});

test("data cannot pose as a number", () => {
  const text = '[{"exact":0,"text":"1"},{"isLosslessNumber":true,"value":"2"},1e999]';
  expect(toJson(parseJson(text))).toBe(text);
});

test("a long number is kept wherever it stands in a list of doubles", () => {
  const doubles = fc.array(
    fc.integer({ min: 1 }).map((n) => String(Math.sin(n))),
    { maxLength: 600, size: "max" },
  );
  const long = fc.constantFrom("0.10000000000000001", "1782950400.000200", "1.5e999", "100000000000000000000");
  fc.assert(
    fc.property(doubles, long, doubles, fc.constantFrom(",", ", ", ",\n  "), (before, number, after, comma) => {
      const all = [...before, number, ...after];
      expect(toJson(parseJson(`[${all.join(comma)}]`))).toBe(`[${all}]`);
    }),
    { seed: 21, numRuns: 100 },
  );
});
