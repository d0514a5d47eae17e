import { setTimeout as sleep } from "node:timers/promises";
import { round } from "./measure.mjs";
import { BIN, startScript } from "./processes.mjs";

/** Restarts, so that what is measured is what the rows cost and not what making them left in the heap. */
export async function idle(server, seconds) {
  await server.stop("SIGTERM");
  const restarted = await startScript([BIN, "serve"], { ...server.env, PALANCA_PORT: new URL(server.url).port });
  Object.assign(server, restarted);
  await sleep(2000);
  const before = server.cpuMs();
  await sleep(seconds * 1000);
  return {
    ready: round(server.readyMs),
    idleMiB: server.rssMiB(),
    idleCpuPercent: round((server.cpuMs() - before) / seconds / 10),
  };
}
