import { readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { toJson } from "../core/json.ts";
import { isLitter } from "../skills/litter.ts";
import { readBytes } from "./arguments.ts";
import { callServer } from "./client.ts";
import { Failure } from "./failure.ts";
import { printable } from "./present.ts";

interface Flags {
  allowedHosts?: string;
  packages?: string;
  secrets?: string;
  slug?: string;
  json?: boolean;
}

export function filesIn(folder: string, prefix: string): [string, Uint8Array][] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry): [string, Uint8Array][] => {
    const [path, name] = [join(folder, entry.name), `${prefix}/${entry.name}`];
    if (isLitter(entry.name)) return [];
    if (entry.isDirectory()) return filesIn(path, name);
    if (!entry.isFile()) throw new Failure(`${path} is a link or a special file. Put the file itself in the folder.`);
    return [[name, readBytes(path)]];
  });
}

async function zipOf(path: string): Promise<Buffer> {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return readBytes(path);
  const { zipSync } = await import("fflate");
  return Buffer.from(zipSync(Object.fromEntries(filesIn(path, basename(resolve(path)))), { level: 1 }));
}

async function askForHosts(): Promise<string | undefined> {
  if (!process.stdin.isTTY) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const question =
    "Which hosts may this skill reach? Separate them with commas; * is any public host; Enter for none: ";
  return terminal.question(question).finally(() => terminal.close());
}

/** A comma inside a version range, as in `openpyxl>=3,<4`, separates nothing. */
const listOf = (text: string | undefined) =>
  text
    ?.split(/,(?!\s*[<>=!~])/)
    .map((item) => item.trim())
    .filter(Boolean);

/** `skills import` takes a folder, where the action takes a zip. */
export function addImportSkill(area: Command): void {
  area
    .command("import")
    .description("Creates a skill from its folder or a zip of it, or saves a new version of your skill with that name.")
    .argument("<path>", "The folder that has SKILL.md, or a zip.")
    .option("--allowed-hosts <list>", "The hosts that it may reach; * is any public one. Asked for on a terminal.")
    .option("--packages <list>", "Default: those in its requirements.txt.")
    .option("--secrets <list>", "The names that palanca.secret takes.")
    .option("--slug <text>", "Default: the name in SKILL.md.")
    .option("--json", "Prints the result as JSON.")
    .addHelpText("after", "\nNeeds: the manage scope")
    .action(async (path: string, { allowedHosts, packages, secrets, slug, json }: Flags) => {
      const base64 = (await zipOf(path)).toString("base64");
      const allowed_hosts = listOf(allowedHosts ?? (await askForHosts()));
      const skill = await callServer("skills.import", {
        base64,
        slug,
        allowed_hosts,
        packages: listOf(packages),
        secrets: listOf(secrets),
      });
      const hosts = (skill.allowed_hosts as string[]).join(", ") || "no host";
      const count = Object.keys(skill.files as object).length;
      const summary = `Imported ${skill.slug}, version ${skill.version}, with ${count} ${count === 1 ? "file" : "files"}. It may reach ${hosts}.`;
      console.log(json ? toJson(skill, 2) : printable(summary));
    });
}
