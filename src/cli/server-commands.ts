import type { Command } from "commander";
import { type Flags, OPTIONS, type OptionName } from "../core/options.ts";

/** What the commands that run on the server's own machine need of it. */
export interface Host {
  serve(role: "serve" | "worker", flags: Flags): Promise<void>;
  upkeep(): Promise<{
    resetPassword(email: string, flags: Flags): Promise<void>;
    rotateKey(flags: Flags): Promise<void>;
  }>;
  backups(): Promise<{
    backup(file: string, flags: Flags): Promise<void>;
    restore(file: string, flags: Flags): Promise<void>;
  }>;
}

const ALL = Object.keys(OPTIONS) as OptionName[];
const STORAGE: OptionName[] = ["data", "databaseUrl", "masterKey"];

export function addServerCommands(program: Command, host: Host): void {
  function add(usage: string, summary: string, names: OptionName[]): Command {
    const command = program.command(usage).description(summary).helpGroup("Server:");
    const variables: string[] = [];
    for (const option of names.map((name) => OPTIONS[name])) {
      if ("flag" in option) command.option(option.flag, `${option.help} [${option.variable}]`);
      else variables.push(`  ${option.variable.padEnd(24)}${option.help}`);
    }
    return variables.length
      ? command.addHelpText("after", `\nVariables without a flag:\n${variables.join("\n")}`)
      : command;
  }

  add("serve", "Starts the server: dashboard, HTTP API, MCP and automations.", ALL).action((flags) =>
    host.serve("serve", flags),
  );
  add("worker", "Starts a process that only runs automations. It needs Postgres.", ALL).action((flags) =>
    host.serve("worker", flags),
  );
  add("backup <file>", "Writes all data to one file, also while the server runs. The master key is not in it.", [
    "data",
    "databaseUrl",
  ]).action(async (file, flags) => (await host.backups()).backup(file, flags));
  add("restore <file>", "Fills a new data folder or Postgres database from a backup, with automations off.", STORAGE)
    .option("--key-file <file>", "A copy of the original's master.key, in place of PALANCA_MASTER_KEY.")
    .option("--revoke-tokens", "Revokes every token and disconnects every assistant.")
    .action(async (file, flags) => (await host.backups()).restore(file, flags));
  add(
    "reset-password <email>",
    "Gives a user a new password and prints it. With SQLite, stop the server first.",
    STORAGE,
  ).action(async (email, flags) => (await host.upkeep()).resetPassword(email, flags));
  add(
    "rotate-key",
    "Encrypts every secret with a new master key: PALANCA_NEW_MASTER_KEY, or a generated one. Stop the server first.",
    STORAGE,
  ).action(async (flags) => (await host.upkeep()).rotateKey(flags));
}
