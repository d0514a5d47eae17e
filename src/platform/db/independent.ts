import type { Work } from "./tables.ts";

/**
 * Marks work that Postgres may interleave, in one transaction, with other such work of the same lane. No lock then
 * keeps them apart, so it may only write the rows of its own call or run, and change others by single statements that
 * check as they write. A lane belongs to one owner, so that two servers never wait for each other's credit rows.
 */
export function independent<T>(lane: string, work: Work<T>): Work<T> {
  work.lane = lane;
  return work;
}

/**
 * As `Promise.all`, but it fails only once all have stopped, so that no statement comes after its transaction. The
 * failure is that of the first in the list.
 */
export async function whenAllStopped<T>(working: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(working);
  return Promise.all(working);
}
