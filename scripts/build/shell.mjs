import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** Runs a command, and exits if it fails. */
export function run(command, args, options) {
  const { status, error } = spawnSync(command, args, { stdio: "inherit", ...options });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

export const tsc = (...args) => run(process.execPath, ["node_modules/typescript/bin/tsc", ...args]);

/** Installs the dependencies of the package in a folder, as its lock file has them if it has one. */
export function install(cwd, ...flags) {
  const verb = existsSync(join(cwd, "package-lock.json")) ? "ci" : "install";
  // The npm that runs this script hands down its own flags, such as those of `npm install -g` or `npm pack --dry-run`.
  const here = ["--global=false", "--location=project", "--prefix=.", "--dry-run=false", "--engine-strict=false"];
  const args = [verb, ...flags, ...here, "--ignore-scripts", "--no-audit", "--no-fund"];
  run("npm", args, { cwd, shell: process.platform === "win32" });
}

export function filesIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => filesIn(join(path, name)));
}
