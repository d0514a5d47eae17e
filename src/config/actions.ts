import { z } from "zod";
import { defineAction } from "../core/action.ts";
import { jsonObject } from "../core/fields.ts";
import { secretName, secretValue } from "../secrets/schema.ts";
import { plan, save } from "./apply.ts";
import { Draft } from "./draft.ts";
import { exportAll } from "./export.ts";
import { TYPES } from "./format.ts";
import { pace } from "./pace.ts";
import { fileSchemas } from "./schemas.ts";
import { givenValues } from "./types/secrets.ts";
import type { ConfigServices } from "./types.ts";

const definitions = z.array(jsonObject).describe(`Each has a type (${TYPES.join(", ")}) beside its fields.`);

const changeView = z.object({
  type: z.enum(TYPES),
  name: z.string(),
  change: z.enum(["create", "update", "none"]),
  before: jsonObject.optional(),
  after: jsonObject.optional(),
  notes: z.array(z.string()),
  url: z.string().optional().describe("Where a person reviews a changed automation and activates it."),
});
export type ChangeView = z.output<typeof changeView>;

export const configActions = [
  defineAction({
    alias: "config.export",
    summary: "Gets all of your definitions as palanca export writes them, with secrets by name only.",
    access: "manage",
    readOnly: true,
    input: z.strictObject({}),
    output: z.object({
      definitions,
      warnings: z.array(z.string()).describe("Text that looks like a credential, and is exported as it is."),
      schemas: z.record(z.string(), jsonObject).describe("For editors, by type."),
    }),
    example: {},
    handler: async (_, request, services: ConfigServices) => ({
      ...(await exportAll(await Draft.open<ConfigServices>(request, services))),
      schemas: fileSchemas(),
    }),
  }),
  defineAction({
    alias: "config.apply",
    summary:
      "Creates or updates many definitions, all or none, as palanca apply does. It deletes and activates nothing.",
    access: "manage",
    idempotent: true,
    upload: true,
    input: z.strictObject({
      definitions,
      secrets: z.record(secretName, secretValue).default({}).describe("Values for the definitions of type secret."),
      dry_run: z.boolean().default(false).describe("Checks and compares, and saves nothing."),
    }),
    output: z.object({ dry_run: z.boolean(), changes: z.array(changeView).describe("In the order of definitions.") }),
    example: { definitions: [{ type: "table", slug: "deals" }], dry_run: true },
    async handler({ definitions, secrets: values, dry_run }, request, services: ConfigServices) {
      const draft = await Draft.open<ConfigServices>(request, services);
      for (const [name, value] of Object.entries(values)) draft.once(givenValues).set(name, value);
      const steps = await plan(definitions, draft);
      const secrets = await services.vault.secrets(draft.userId);
      if (!dry_run) await save(steps, draft);
      const breathe = pace();
      const changes: ChangeView[] = [];
      for (const { index, type, name, change, before, after, notes = [], url } of steps) {
        changes[index] = { type, name, change, url: url?.(), ...secrets.scrub({ before, after, notes }).value };
        await breathe();
      }
      return { dry_run, changes };
    },
  }),
];
