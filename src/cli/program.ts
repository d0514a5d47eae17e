import { readFileSync } from "node:fs";
import { Command } from "commander";
import { type Issue, PalancaError, StartError } from "../core/errors.ts";
import { packageFile, VERSION } from "../core/package.ts";
import { addActionCommand } from "./action-command.ts";
import type { CommandSpec } from "./commands.ts";
import { addConfigCommands } from "./config-commands.ts";
import { Failure } from "./failure.ts";
import { addImportSkill } from "./import-skill.ts";
import { addMcpCommand } from "./mcp-bridge.ts";
import { printable } from "./present.ts";
import { addServerCommands, type Host } from "./server-commands.ts";

function addActionCommands(program: Command): void {
  const specs: CommandSpec[] = JSON.parse(readFileSync(packageFile("dist/cli/commands.json"), "utf8"));
  for (const spec of specs.toSorted((a, b) => a.alias.localeCompare(b.alias))) {
    const [name = "", verb = ""] = spec.alias.split(".");
    const area =
      program.commands.find((command) => command.name() === name) ??
      program.command(name).helpGroup("Actions, on the server at PALANCA_URL with PALANCA_TOKEN:");
    if (spec.alias === "skills.import") addImportSkill(area);
    else addActionCommand(area, verb, spec);
    area.summary(area.commands.map((command) => command.name()).join(", "));
  }
}

function describeRefusal({ code, message, hint, details }: PalancaError): string {
  const issues = (details?.issues ?? []) as Issue[];
  const lines =
    issues.length > 1 ? issues.map((issue) => `\n  ${issue.path}: ${issue.message}`).join("") : ` ${message}`;
  return `${code}:${lines}\n${hint}`;
}

export async function runCli(argv: string[], host: Host): Promise<void> {
  const program = new Command("palanca")
    .description("Tools, skills and automations for AI agents.")
    .version(VERSION)
    .enablePositionalOptions();
  addServerCommands(program, host);
  addMcpCommand(program);
  addConfigCommands(program);
  if (!program.commands.some((command) => command.name() === argv[2])) addActionCommands(program);
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof PalancaError || error instanceof Failure || error instanceof StartError)) throw error;
    console.error(printable(error instanceof PalancaError ? describeRefusal(error) : error.message));
    // A command that failed half-way may hold a socket or a database open.
    process.stdout.write("", () => process.exit(1));
  }
}
