// npm builds a package that it takes from git, unless its scripts are switched off. Then the first command does, in a
// temporary folder, so that the tools of the build are not left installed.
import { accessSync, constants, cpSync, existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { run } from "./shell.mjs";

const root = join(import.meta.dirname, "../..");
const dist = join(root, "dist");

function temporary(prefix) {
  const folder = mkdtempSync(prefix);
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

try {
  accessSync(root, constants.W_OK);
} catch {
  console.error(`Palanca was installed without being built, and ${root} cannot be written to.`);
  console.error("Run `palanca --version` once as the user who installed it, or install the tarball from `npm pack`.");
  process.exit(1);
}

console.error("Palanca was installed without being built. Building it once, with tools from the npm registry.");
const work = temporary(join(tmpdir(), "palanca-build-"));
const isSource = (path) => !["node_modules", ".git"].includes(basename(path));
cpSync(root, work, { recursive: true, filter: isSource });
// Standard output may belong to an MCP client.
run(process.execPath, [join(work, "scripts/build.mjs"), "--missing"], { stdio: ["ignore", 2, 2] });

// It appears whole, by a rename, and another command may have been first.
const draft = join(temporary(`${dist}-`), "dist");
cpSync(join(work, "dist"), draft, { recursive: true });
try {
  renameSync(draft, dist);
} catch (error) {
  if (!existsSync(join(dist, "main.js"))) throw error;
}
for (const folder of [work, join(draft, "..")]) rmSync(folder, { recursive: true });
