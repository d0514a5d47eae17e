import type { z } from "zod";
import { lazy } from "../../../base/async/lazy.ts";
import { invalidInput, issuesUnder } from "../../../base/errors/errors.ts";
import { issuesOf } from "../../../base/errors/validate.ts";
import type { JsonObject } from "../../../base/json/json.ts";
import { jsonSchemaOf } from "../../../base/schema/json-schema.ts";
import type { Call } from "../../../engine/calls/call.ts";
import type { Behaviour, Perform } from "../../../engine/calls/tool.ts";
import { type Exposure, REACHES_NOTHING } from "../../../engine/definitions/exposure.ts";

/** A tool that is written in Palanca's own code, with its arguments described in zod. */
export interface Builtin<Services = never, Args extends z.ZodType = z.ZodType>
  extends Pick<Behaviour, "hints" | "repeatable" | "reads" | "destinations"> {
  slug: string;
  title: string;
  description: string;
  args: Args;
  /** The fields of its output, for whoever writes a step that reads them. */
  output?: z.ZodType;
  prepare(args: z.output<Args>, call: Call, services: Services): Perform | Promise<Perform>;
}

/** Computes from its arguments and touches nothing. */
export const PURE = {
  hints: { readOnly: true, destructive: false, openWorld: false },
  repeatable: true,
  exposure: REACHES_NOTHING,
};

export function defineBuiltin<Services, Args extends z.ZodType>(builtin: Builtin<Services, Args>) {
  const { slug, title, description, args: schema, hints, repeatable, reads, destinations } = builtin;
  const parameters = lazy(() => jsonSchemaOf(schema));
  const outputSchema = lazy(() => builtin.output && jsonSchemaOf(builtin.output, "output"));
  const argumentIssues = (args: JsonObject) => issuesUnder("args", issuesOf(schema, args));
  return {
    slug,
    fields: () => ({ title, description, parameters: parameters() }),
    behaviour: (services: Services): Behaviour => ({
      parameters: parameters(),
      outputSchema: outputSchema(),
      hints,
      repeatable,
      reads,
      destinations,
      argumentIssues,
      prepare(args: JsonObject, call: Call) {
        const parsed = schema.safeParse(args);
        if (parsed.success) return builtin.prepare(parsed.data, call, services);
        throw invalidInput(argumentIssues(args));
      },
    }),
  };
}

/**
 * A built-in that is listed among the tools, and so is judged by scans. One with `destinations` declares `aims`, and
 * the allow list of whoever holds it decides the rest.
 */
export function defineListedBuiltin<Services, Args extends z.ZodType>(
  builtin: Builtin<Services, Args> & { exposure: Exposure; output: z.ZodType },
) {
  return { ...defineBuiltin(builtin), exposure: builtin.exposure };
}
