import type { Command } from "commander";

export function addConfigCommands(program: Command): void {
  const add = (usage: string, summary: string, more: string) =>
    program
      .command(usage)
      .description(summary)
      .helpGroup("Config as code, on the server at PALANCA_URL with PALANCA_TOKEN:")
      .addHelpText("after", `\n${more}\n\nNeeds: the manage scope`);

  add(
    "export <dir>",
    "Writes all of your definitions into a folder, as YAML, with secrets by name only.",
    "Files of an earlier export are brought up to date. Files that you wrote or edited are kept.",
  )
    .option("--force", "Replaces the files that you wrote or edited with what the server has.")
    .action(async (folder, flags) => (await import("./config/export.ts")).exportTo(folder, flags));

  add(
    "apply <paths...>",
    "Creates or updates the definitions in folders or files, all or none. It deletes and activates nothing.",
    "A definition of type secret takes its value from the variable PALANCA_SECRET_<NAME>.",
  )
    .option("--dry-run", "Shows the changes and the mistakes, and saves nothing.")
    .option("--json", "Prints the changes as JSON.")
    .action(async (paths, flags) => (await import("./config/apply.ts")).apply(paths, flags));
}
