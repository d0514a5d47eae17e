/** Every timed operation checks its answer with this, so that a wrong one stops the benchmark. */
export function check(holds, answer) {
  if (!holds) throw new Error(`Wrong answer: ${JSON.stringify(answer)?.slice(0, 500)}`);
}

export const round = (value) => Number(value.toPrecision(3));

export const middleOf = (figures) => figures.toSorted((a, b) => a - b)[Math.floor(figures.length / 2)];

function summary(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => round(sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))]);
  return { p50: at(0.5), p99: at(0.99) };
}

export async function timed(operation) {
  const began = performance.now();
  await operation();
  return performance.now() - began;
}

/** A closed loop: each caller starts its next operation when its last has ended, for as long as `goOn` says. */
export async function loop(operation, callers, goOn) {
  const times = [];
  const caller = async (_, index) => {
    do times.push(await timed(() => operation(index)));
    while (goOn());
  };
  const ms = await timed(() => Promise.all(Array.from({ length: callers }, caller)));
  return { perSecond: round((times.length / ms) * 1000), ...summary(times) };
}

export function forSeconds(seconds) {
  const end = performance.now() + seconds * 1000;
  return () => performance.now() < end;
}

/** After a warm-up: the p50 of one caller, and the rate of sixteen. */
export async function rateAndLatency(operation, seconds) {
  await loop(operation, 16, forSeconds(seconds));
  const { p50 } = await loop(operation, 1, forSeconds(seconds / 2));
  return { p50, perSecond: (await loop(operation, 16, forSeconds(seconds))).perSecond };
}

const TURNS = 5;

/**
 * As `rateAndLatency`, for several operations that are to be compared. They take turns, so that a slow moment of the
 * machine falls on all of them, and each one's middle figures count.
 */
export async function inTurns(operations, seconds) {
  for (const operation of operations) await loop(operation, 16, forSeconds(2 * seconds));
  const measured = operations.map((operation) => ({ operation, rates: [], times: [] }));
  for (let turn = 0; turn < TURNS; turn++)
    for (const { operation, rates, times } of measured) {
      rates.push((await loop(operation, 16, forSeconds(seconds / 2))).perSecond);
      times.push((await loop(operation, 1, forSeconds(seconds / 4))).p50);
    }
  return measured.map(({ rates, times }) => ({ p50: middleOf(times), perSecond: middleOf(rates) }));
}

/** The median of a few runs, in milliseconds, for an operation that is too slow to loop. */
export async function median(operation, runs = 5) {
  const times = [];
  for (let run = 0; run < runs; run++) times.push(await timed(operation));
  return summary(times).p50;
}
