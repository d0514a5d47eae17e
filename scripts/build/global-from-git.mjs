import { copyFileSync, existsSync, mkdirSync, realpathSync, rmSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { install } from "./shell.mjs";

/**
 * `npm install -g <git URL>` prepares its temporary clone with a second npm, which inherits the -g. That one puts a link
 * to the clone in place of the package's folder and the dependencies in it, and the first then deletes the clone and
 * reports success. This runs between the two, and puts the folder back for npm to unpack the package into.
 */
export function mendGlobalInstall() {
  const { npm_config_global_prefix: prefix = "", _PACOTE_NO_PREPARE_: inSecondNpm } = process.env;
  const clone = realpathSync(".");
  const folder = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules/palanca");
  if (inSecondNpm || !basename(clone).startsWith("git-clone")) return;
  if (!existsSync(folder) || realpathSync(folder) !== clone) return;
  unlinkSync(folder);
  mkdirSync(folder);
  const manifests = ["package.json", "package-lock.json"];
  for (const file of manifests) copyFileSync(file, join(folder, file));
  install(folder, "--omit=dev");
  for (const file of manifests) rmSync(join(folder, file));
}
