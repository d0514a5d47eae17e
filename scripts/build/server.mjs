// src/ is compiled into build/, a module for a module, and that is bundled with its libraries into dist/. A bundle
// starts in half the time, and holds the very versions that were tested. package.json's `dependencies` stay outside it.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { apiTypes } from "./api-types.mjs";
import { licences } from "./licences.mjs";
import { filesIn, tsc } from "./shell.mjs";
import { buildWidget } from "./widget.mjs";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const isInstalled = (id) => Object.keys(dependencies).some((name) => id === name || id.startsWith(`${name}/`));

/** Fastify requires these only for routes with schemas and for `inject`, and we use neither. */
const NEVER_LOADED = ["@fastify/ajv-compiler", "@fastify/fast-json-stringify-compiler", "light-my-request"];

/** The files that the server starts as processes of their own, which it names by their path. */
function workers() {
  const named = filesIn("build")
    .filter((file) => file.endsWith(".js"))
    .flatMap((file) => [...readFileSync(file, "utf8").matchAll(/"dist\/(?!platform\/sandbox\/)([\w/-]+)\.js"/g)]);
  return named.map(([, name]) => name);
}

/** Node takes about half a millisecond for each file, so what every command loads is kept in two. */
const FOR_EVERY_COMMAND = [
  {
    name: "basics",
    tags: ["$initial"],
    test: /build[\\/]base[\\/](\w+[\\/])?(errors|json|lazy|numbers|options|package|suggest)\.js$/,
  },
  { name: "cli", tags: ["$initial"], test: /build[\\/]doors[\\/](cli|client)[\\/]/ },
];

/** Returns the files that went in. Names are kept, so that a stack or a profile reads as the source does. */
async function bundle(entries, platform, groups = []) {
  const { output } = await build({
    input: Object.fromEntries(entries.map((name) => [name, `build/${name}.js`])),
    platform,
    external: (id) => isInstalled(id) || NEVER_LOADED.includes(id),
    onLog: (level, log, report) => report(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log),
    output: {
      dir: "dist",
      // Two folders deep, where base/package.ts expects to be.
      chunkFileNames: "chunks/[name]-[hash].js",
      // V8 keeps each file's text in memory, at two bytes a character if any one of them needs that.
      charset: "ascii",
      comments: false,
      keepNames: true,
      codeSplitting: { groups },
    },
  });
  return output.flatMap(({ moduleIds = [] }) => moduleIds);
}

function write(path, text) {
  mkdirSync(join(path, ".."), { recursive: true });
  writeFileSync(path, text);
}

export async function buildServer() {
  const old = existsSync("dist") ? readdirSync("dist").filter((name) => name !== "dashboard") : [];
  for (const path of ["build", ...old.map((name) => join("dist", name))])
    rmSync(path, { recursive: true, force: true });
  tsc();
  const assets = filesIn("src").filter((file) => !file.endsWith(".ts"));
  for (const file of assets) for (const to of ["build", "dist"]) cpSync(file, file.replace("src", to));
  // Deno runs these, and the order in which they import matters.
  for (const path of ["platform/sandbox/child", "platform/sandbox/protocol.js"])
    cpSync(`build/${path}`, `dist/${path}`, { recursive: true });

  const [server, aside, client, { ACTIONS }, { describe }, { commandSpec }, { STATUS }] = await Promise.all([
    bundle(["main"], "node", FOR_EVERY_COMMAND),
    // Bundled together, whatever they share with the server would be cut out of its files, into many small ones.
    bundle(workers(), "node"),
    bundle(["doors/client/index"], "browser"),
    ...["doors/catalogue/actions", "doors/catalogue/describe", "doors/cli/commands", "base/errors/errors"].map(
      (module) => import(`../../build/${module}.js`),
    ),
  ]);
  write("dist/LICENSES.txt", licences([...server, ...aside, ...client]));

  await buildWidget();

  const actions = ACTIONS.map(describe);
  tsc("--project", "scripts/build/tsconfig.client.json");
  write("dist/doors/catalogue/api.d.ts", apiTypes(actions, Object.keys(STATUS)));
  // Last, because it marks the build as done.
  write("dist/doors/cli/commands.json", JSON.stringify(actions.map(commandSpec)));
}
