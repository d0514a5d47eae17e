import { z } from "zod";
import { inSlices } from "../../../base/async/slices.ts";
import { jmespath } from "../../../base/expressions/fields.ts";
import { toJson } from "../../../base/json/json.ts";
import { readJson as readInPieces } from "../../../base/json/json-pieces.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import { defineListedBuiltin, PURE } from "./builtin.ts";
import { readJson, requireWritable } from "./text/json.ts";
import { SHORT_TEXT, taskOf, textWorkers } from "./workers.ts";

/** Without lists, functions or the root, a path visits each value once. */
const MAY_MULTIPLY = /[,($]/;

export const jsonParse = defineListedBuiltin({
  ...PURE,
  slug: "json_parse",
  title: "Parse JSON",
  description: "Reads JSON from text, also from inside a fenced code block, and optionally picks a part of it.",
  output: z.object({ value: z.unknown() }),
  args: z.object({
    text: z.string(),
    path: jmespath.optional().describe("A JMESPath expression, such as orders[0].total."),
  }),
  prepare:
    ({ text, path }, call, { settings }: { settings: Settings }) =>
    async () => {
      const input = { text, path, limits: settings.limits };
      if (text.length <= SHORT_TEXT && !MAY_MULTIPLY.test(path ?? "")) return { value: readJson(input) };
      const task = taskOf(call, "Reading the JSON", "Use a shorter text or a simpler path.");
      const json = await textWorkers.run("readJson", input, task);
      return { value: await inSlices(readInPieces(json, Number.POSITIVE_INFINITY)) };
    },
});

export const jsonStringify = defineListedBuiltin({
  ...PURE,
  slug: "json_stringify",
  title: "Write JSON",
  description: "Writes a value as JSON text.",
  output: z.object({ text: z.string() }),
  args: z.object({
    value: z.unknown().describe("Any JSON value."),
    indent: z.int().min(0).max(10).default(0).describe("Spaces per level. With 0 it is one line."),
  }),
  prepare({ value, indent }, _, { settings }: { settings: Settings }) {
    if (indent) requireWritable(value, indent, settings.limits);
    return async () => ({ text: toJson(value, indent) });
  },
});
