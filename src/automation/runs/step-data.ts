import type { PalancaError } from "../../base/errors/errors.ts";
import { NOW } from "../../base/expressions/functions.ts";
import type { JsonObject } from "../../base/json/json.ts";
import { startOfJson } from "../../base/json/json-pieces.ts";
import { errorOf } from "../../engine/calls/outcome.ts";
import { fromJsonColumn } from "../../platform/db/columns.ts";
import type { Graph, PlannedStep } from "./plan.ts";
import type { StepRow } from "./store.ts";
import type { StepData } from "./templates.ts";

/** A step that has ended, as far as later steps can read it. `error` and `extras` are JSON. */
export type ReadableStep = Pick<StepRow, "status" | "error" | "extras"> & { value: unknown };

/** What a step reads: the data `around` its graph, and the `readable` steps of that graph. */
export function dataFor(
  readable: number[],
  ended: ReadonlyMap<number, ReadableStep>,
  around: StepData,
  now = around[NOW],
): StepData {
  const steps = { ...around.steps };
  for (const index of readable) {
    const step = ended.get(index);
    const extras = fromJsonColumn<JsonObject>(step?.extras ?? null);
    steps[index] = {
      status: step?.status ?? "skipped",
      output: step?.value ?? null,
      error: step ? errorOf(step) : null,
      errors: extras?.errors ?? [],
      files: extras?.files ?? [],
    };
  }
  return { ...around, steps, [NOW]: now };
}

/** The step whose output is that of a group or a run that has no `output` template. */
export function lastThatRan<Ended extends Pick<StepRow, "status">>(
  { order }: Graph,
  ended: ReadonlyMap<number, Ended>,
) {
  return order.map(({ node_idx }) => ended.get(node_idx)).findLast((step) => step?.status === "succeeded");
}

const MAX_INPUT_CHARS = 4000;

/** The start of the JSON of what is shown as an input. */
export const inputText = (value: unknown) => startOfJson(value, MAX_INPUT_CHARS);

/** The step's templated fields as one attempt fills them. Where that fails, the step's error says why. */
export function resolvedInput(step: PlannedStep, data: StepData): string | null {
  try {
    return inputText(step.input({ ...data, run: { id: data.run?.id ?? "", callback_url: "[callback_url]" } }));
  } catch {
    return null;
  }
}

/** Filling the templates again, to show the input of such a failure, would hold the server for as long once more. */
export const isSlowExpression = ({ details }: PalancaError) => details?.limit === "expression_ms";
