import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 4;

/** Await the result between pieces of long work: every few milliseconds it lets other requests in. */
export function pace(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await nextTurn();
    since = performance.now();
  };
}
