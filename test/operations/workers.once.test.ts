import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { WorkerPool } from "../../src/base/async/workers.ts";
import { sleep, until } from "../support/loopback.ts";

const run = promisify(execFile);

function untilEnded(pid) {
  // An ended process that nobody has collected is listed with the state Z.
  const isGone = ({ stdout: state }) => /^\s*(Z|$)/.test(state);
  return until("the worker to end", () =>
    run("ps", ["-o", "stat=", "-p", String(pid)]).then(isGone, ({ code }) => code === 1),
  );
}

const poolOf = (more = {}) => new WorkerPool({ file: "test/support/worker-tasks.mjs", memoryMb: 32, size: 1, ...more });
const options = { doing: "Testing", hint: "Test less.", timeoutMs: 30_000 };

test("long integers and failures cross whole, and a failure keeps the worker", async () => {
  const pool = poolOf();
  const worker = await pool.run("pid", null, options);
  expect(await pool.run("echo", { id: 2n ** 64n }, options)).toEqual({ id: 2n ** 64n });
  const error = await pool.run("refuse", null, options).catch((thrown) => thrown);
  expect(error.body).toEqual({
    code: "invalid_input",
    reason: "no",
    params: { at: 3 },
    message: "No.",
    hint: "Try less.",
    details: { at: 3 },
  });
  expect(error.output).toEqual({ id: 2n ** 63n });
  await expect(pool.run("fault", null, options)).rejects.toThrow(TypeError);
  expect(await pool.run("pid", null, options)).toBe(worker);
});

test("a task that runs out of time or memory fails alone, and those behind it run", async () => {
  const pool = poolOf();
  const [spun, hoarded, gulped, echoed] = await Promise.allSettled([
    pool.run("spin", null, { ...options, timeoutMs: 300 }),
    pool.run("hoard", null, options),
    pool.run("gulp", null, options),
    pool.run("echo", "next", options),
  ]);
  expect(spun.reason).toMatchObject({ code: "timeout", message: "Testing took more than 300 ms.", hint: "Test less." });
  expect(hoarded.reason).toMatchObject({ code: "limit_exceeded", message: expect.stringContaining("32 MB") });
  expect(gulped.reason.code).toBe("limit_exceeded");
  expect(echoed.value).toBe("next");
});

test("a signal ends a task that runs and one that waits", async () => {
  const pool = poolOf();
  const stop = new AbortController();
  const tasks = [1, 2].map(() => pool.run("spin", null, { ...options, signal: stop.signal }));
  await sleep(50);
  stop.abort("cancelled");
  expect((await Promise.allSettled(tasks)).map(({ reason }) => reason)).toEqual(["cancelled", "cancelled"]);
  expect(await pool.run("echo", 1, options)).toBe(1);
});

test("no more workers start than the pool's size, and idle ones go", async () => {
  const pool = poolOf({ size: 2, idleMs: 50 });
  const workers = new Set(await Promise.all([1, 2, 3, 4, 5].map(() => pool.run("pid", null, options))));
  expect(workers.size).toBe(2);
  for (const pid of workers) await untilEnded(pid);
  expect(workers).not.toContain(await pool.run("pid", null, options));
});

test("a busy worker ends when its server is killed", async () => {
  const script = `
    const { WorkerPool } = await import("./build/base/async/workers.js");
    const pool = new WorkerPool({ file: "test/support/worker-tasks.mjs", memoryMb: 32 });
    console.log(await pool.run("pid", null, { timeoutMs: 30000 }));
    pool.run("spin", null, { timeoutMs: 30000 });
    setTimeout(() => process.kill(process.pid, "SIGKILL"), 200);`;
  const { stdout, signal } = await run(process.execPath, ["--input-type=module", "-e", script]).catch((error) => error);
  expect([signal, Number(stdout) > 0]).toEqual(["SIGKILL", true]);
  await untilEnded(stdout.trim());
});
