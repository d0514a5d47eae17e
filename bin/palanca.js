#!/usr/bin/env node
import { existsSync } from "node:fs";

const main = new URL("../dist/main.js", import.meta.url);
if (!existsSync(main)) await import("../scripts/build/first-run.mjs");
await import(main.href);
