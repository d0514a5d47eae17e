import { setImmediate as nextTurn } from "node:timers/promises";

// Work on large values that is too cheap to be worth copying them to a worker is done in steps, between which other
// work gets its turn.

/** Work that yields wherever it may be paused. */
export type Steps<T> = Generator<void, T, void>;

/** A small call takes several turns of the event loop, and may wait this long for each. */
const SLICE_MS = 2;

/** Work that is done within one slice is never paused. */
export async function inSlices<T>(steps: Steps<T>): Promise<T> {
  for (let end = performance.now() + SLICE_MS; ; ) {
    const step = steps.next();
    if (step.done) return step.value;
    if (performance.now() < end) continue;
    await nextTurn();
    end = performance.now() + SLICE_MS;
  }
}

export function atOnce<T>(steps: Steps<T>): T {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

/** As `map`, with a step for each item. */
export function* mapEach<T, U>(items: Iterable<T>, map: (item: T) => U): Steps<U[]> {
  const mapped: U[] = [];
  for (const item of items) {
    mapped.push(map(item));
    yield;
  }
  return mapped;
}
