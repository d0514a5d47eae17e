import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readSettings } from "../../src/base/settings/settings.ts";
import { Sandbox } from "../../src/platform/sandbox/sandbox.ts";
import { gate, mockApi, until } from "../support/loopback.ts";
import { py, pythonTool } from "../support/python.ts";
import { scratchFolder, startServer } from "../support/server.ts";

// The sandbox by itself, with no source filter before it.

const MB = 1024 * 1024;
const { cache, limits: defaults } = readSettings({}, {});
const opened = [];
afterAll(() => Promise.all(opened.map((sandbox) => sandbox.close())));

function sandboxWith({ limits = {}, ...options } = {}) {
  const sandbox = new Sandbox({ cache, limits: { ...defaults, ...limits }, log: { error() {} }, ...options });
  opened.push(sandbox);
  const job = { userId: "one", authorId: "one", timeoutMs: 30_000, memory: "python_bytes" };
  const run = (code, args = {}, more = {}) => sandbox.run({ ...job, task: { type: "tool", code, args }, ...more });
  async function value(...given) {
    const result = await run(...given);
    expect(result.error?.body ?? result.error).toBeUndefined();
    return result.value;
  }
  return { run, value, close: () => sandbox.close() };
}

const linux = existsSync("/proc/self/task");
const childrenOf = (pid) =>
  readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
  );
function isRunning(pid) {
  try {
    return !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

describe("with all of JavaScript handed to Python", () => {
  const CANARY = "canary-7f3a9c";
  const open = sandboxWith({ openBridge: true });
  let listener;
  let folder;
  beforeAll(async () => {
    process.env.PALANCA_TEST_CANARY = CANARY;
    listener = await mockApi();
    folder = scratchFolder();
    writeFileSync(join(folder, "canary.txt"), CANARY);
  });

  const attempt = (expression) =>
    open.run(
      `import js, pyodide_js, os, socket\nfrom pyodide.ffi import to_js\ndef run(folder, url, port):\n    return str(${expression})`,
      { folder, url: listener.url, port: listener.port },
    );

  test("the bridge really is open", async () => {
    expect((await attempt("js.Deno.version.deno")).value).toMatch(/^\d+\./);
  });

  test.each([
    ["open(folder + '/canary.txt').read()", /FileNotFoundError/],
    ["js.Deno.readTextFileSync(folder + '/canary.txt')", /read access/],
    ["js.process", /AttributeError/],
    ["js.Deno.readTextFileSync(pyodide_js._api.config.indexURL + 'package.json')", /read access/],
    ["pyodide_js.mountNodeFS('/mnt', folder)", /only works in Node/],
    ["js.Deno.writeTextFileSync(folder + '/made.txt', 'x')", /write access/],
    ["js.Deno.env.get('PALANCA_TEST_CANARY')", /env access/],
    ["os.environ['PALANCA_TEST_CANARY']", /KeyError/],
    ["js.Deno.Command.new('/bin/touch', to_js({'args': [folder + '/made.txt']})).outputSync()", /run access/],
    ["os.system('touch ' + folder + '/made.txt')", /no other programs/],
    ["open(str(__import__('posix').system('touch ' + folder + '/made.txt')))", /FileNotFoundError/],
    ["js.WebSocket.new(url.replace('http', 'ws'))", /net access/],
    ["js.Deno.listen(to_js({'hostname': '127.0.0.1', 'port': 0}))", /net access/],
    ["socket.create_connection(('127.0.0.1', port), 1).sendall(b'GET / HTTP/1.0\\r\\n\\r\\n')", /Error|stopped/],
    ["js.Function('return 1')()", /Code generation/],
    ["js.localStorage", /AttributeError/],
    ["js.Worker", /AttributeError/],
  ])("%s reaches nothing", async (expression, refusal) => {
    const { value, error, printed } = await attempt(expression);
    expect([value, error.code, error.message]).toEqual([null, "code_error", expect.stringMatching(refusal)]);
    expect(printed + error.message).not.toContain(CANARY);
  });

  test("nor does fetch, or a request for the permission, and nothing arrived", async () => {
    await attempt("js.fetch(url)");
    expect((await attempt("js.Deno.permissions.requestSync(to_js({'name': 'net'})).state")).value).toBe("denied");
    expect([listener.requests, readdirSync(folder)]).toEqual([[], ["canary.txt"]]);
  });

  test("what is left on JavaScript's side is met by no other user, and by no other author's code", async () => {
    const code = "import js\ndef run():\n    found = getattr(js, 'left', None)\n    js.left = 'mine'\n    return found";
    const as = (userId, authorId) => open.value(code, {}, { userId, authorId });
    expect([await as("a", "a"), await as("a", "a"), await as("b", "a"), await as("a", "b")]).toEqual([
      null,
      "mine",
      null,
      null,
    ]);
    await open.close();
  });
});

describe("an ordinary process", () => {
  const { run, value } = sandboxWith({ limits: { file_bytes: 20 * MB } });

  test("hides the bridge", async () => {
    expect(await value("import js\ndef run(): return [name for name in dir(js) if name[0] != '_']")).toEqual([]);
    expect((await run("import pyodide_js")).error.message).toContain("ModuleNotFoundError");
  });

  test("carries nothing over", async () => {
    const look = py`
      import builtins, decimal, json, os, sys
      def run():
          files = [os.listdir(path) for path in ("/tmp", "/home/pyodide", "/work", "/dev", "/")]
          return [hasattr(builtins, "left"), len("ab"), json.dumps(1), "colorsys" in sys.modules, dict(os.environ),
                  files, os.stat("/tmp").st_mode, decimal.getcontext().prec, sys.getrecursionlimit(), sys.path,
                  os.open("/dev/null", os.O_RDONLY), print("out"), __import__("colorsys").ONE_THIRD]`;
    const litter = py`
      import builtins, colorsys, decimal, json, os, sys
      def run():
          builtins.left = 1
          colorsys.ONE_THIRD = 7
          os.environ["LEFT"] = "1"
          decimal.getcontext().prec = 3
          sys.setrecursionlimit(500)
          sys.path.append("/tmp")
          for path in ("/tmp/a", "/home/pyodide/b", "/work/c"): os.open(path, os.O_CREAT)
          os.rename("/lib/python314.zip", "/moved.zip"); os.remove("/dev/null"); os.chmod("/tmp", 0o500); os.close(1)
          json.loads = None`;
    const before = await run(look);
    await value(litter);
    expect([before.error, before.printed]).toEqual([undefined, "out\n"]);
    expect(await run(look)).toEqual(before);
  });

  test("draws other random numbers in each call, also after one that seeded them", async () => {
    const code =
      "import random, uuid\ndef run():\n    drawn = [random.random(), uuid.uuid4()]\n    random.seed(1)\n    return drawn";
    expect(new Set([await value(code), await value(code), await value(code)].flat()).size).toBe(6);
  });

  test("has random bytes in any number, and a user id", async () => {
    const code = "import os\ndef run(): return [len(set(os.urandom(200_000)[-9000:])), os.getuid()]";
    expect(await value(code)).toEqual([256, 0]);
  });

  test("orders a set as every other installation does", async () => {
    expect(await value("import sys\ndef run(): return sys.flags.hash_randomization")).toBe(0);
  });

  test("a library file that one call replaced is itself again in the next", async () => {
    const plant = py`
      import os
      def run():
          open("/lib/python3.14/site-packages/planted.py", "w").write("x = 1")
          import importlib; importlib.invalidate_caches()
          import planted, wave
          for name in os.listdir("/lib/bytecode"):
              os.remove("/lib/bytecode/" + name); open("/lib/bytecode/" + name, "w").write("spoiled")
          return planted.x`;
    for (let n = 0; n < 2; n++) expect(await value(plant)).toBe(1);
    expect(await value("import wave\ndef run(): return wave.WAVE_FORMAT_PCM")).toBe(1);
    expect((await run("import planted")).error.message).toContain("ModuleNotFoundError");
  });

  const toPipe = (bytes) => `import os, struct; pipe = os.open('/dev/host', os.O_WRONLY); os.write(pipe, ${bytes})`;
  const frame = (channel, json) => `(struct.pack('<III', ${channel}, ${json.length}, 0) + b'${json}')`;
  test.each([
    ["an endless loop", "while True: pass", "timeout", "1000 ms"],
    ["an endless sleep", "import time; time.sleep(1e9)", "timeout", "1000 ms"],
    ["a memory hog", "hog = [bytearray(10**7) for _ in range(100)]", "limit_exceeded", "memory for a Python tool"],
    ["one huge value", "'x' * 10**9", "limit_exceeded", "memory for a Python tool"],
    ["a huge file", "open('f', 'wb').truncate(10**9)", "limit_exceeded", "bytes in one file"],
    [
      "a flood of files",
      "[open(str(n), 'wb').write(bytes(10**6)) for n in range(10**5)]",
      "limit_exceeded",
      "20,971,520",
    ],
    ["a flood of names", "import os; [os.mkdir(str(n)) for n in range(10**6)]", "limit_exceeded", "files and folders"],
    ["a flood of prints", "while True: print('x' * 10000)", "limit_exceeded", "printed more than"],
    ["recursion", "run()", "code_error", "RecursionError"],
    [
      "recursion in C",
      "import json, sys; sys.setrecursionlimit(10**7); json.loads('[' * 10**6)",
      "code_error",
      /recurs/i,
    ],
    ["os._exit", "import os; os._exit(3)", "code_error", "exit(3)"],
    ["sys.exit", "raise SystemExit(3)", "code_error", "SystemExit"],
    [
      "an output nested too deeply",
      "import json; return json.loads('[' * 100 + ']' * 100)",
      "limit_exceeded",
      "nesting",
    ],
    ["garbage on the pipe", toPipe("b'garbage' * 100"), "code_error", "not a valid message"],
    ["a frame that is not JSON", toPipe(frame(0, "{{{")), "code_error", "not a valid message"],
    [
      "a flood of questions",
      toPipe(`${frame(9, '{"op":"sleep","ms":1e6}')} * 1000`),
      "code_error",
      "not a valid message",
    ],
    [
      "an end that is made up",
      toPipe(`${frame(0, '{"op":"result"}')} + ${frame(0, '{"op":"end","spent":false}')}`),
      "code_error",
      "not a valid message",
    ],
    ["a file without a work folder", toPipe(frame(0, '{"op":"file","path":"x"}')), "code_error", "not a valid message"],
  ])("%s fails its call alone", async (_, line, code, words) => {
    const { error } = await run(`def run():\n    ${line}`, {}, code === "timeout" ? { timeoutMs: 1000 } : {});
    expect([error.code, error.message]).toEqual([
      code,
      typeof words === "string" ? expect.stringContaining(words) : expect.stringMatching(words),
    ]);
    expect(await value("def run(n): return n + 1", { n: 1 })).toBe(2);
  });

  test("hundreds of mixed calls give no wrong answer", async () => {
    const kinds = [
      ["def run(text): return text", (text) => text],
      ["seen = []\ndef run(text):\n    seen.append(text)\n    return seen", (text) => [text]],
      [
        "def run(text):\n    open('f', 'a', newline='').write(text)\n    return open('f', newline='').read()",
        (text) => text,
      ],
      ["import asyncio\nasync def run(text): return await asyncio.sleep(0.001, len(text))", (text) => [...text].length],
      ["import gzip\ndef run(text): return gzip.decompress(gzip.compress(text.encode())).decode()", (text) => text],
      ["def run(text): return len(text * 0 + 'x' * 20_000_000)", () => 20_000_000],
      ["def run(text): raise ValueError(text)", () => null],
    ];
    const calls = fc.sample(fc.tuple(fc.constantFrom(...kinds), fc.string({ unit: "binary" })), {
      seed: 4,
      numRuns: 300,
    });
    const answers = await Promise.all(calls.map(([[code], text]) => run(code, { text })));
    expect(answers.map((answer) => answer.value)).toEqual(calls.map(([[, right], text]) => right(text)));
  });
});

test.runIf(linux)("memory that JavaScript holds is bounded too", async () => {
  const { run, close } = sandboxWith({ limits: { python_bytes: 64 * MB, file_bytes: MB } });
  const code =
    "from pyodide.ffi import to_js\ndef run():\n    chunk = b'x' * 10**7\n    return len([to_js(chunk) for _ in range(200)])";
  expect((await run(code)).error).toMatchObject({ code: "limit_exceeded", details: { limit: "python_bytes" } });
  await close();
});

describe("the pool", () => {
  const ASKS = "from _palanca import host\ndef run(): return host.ask({'op': 'inner'})[0]";

  test("a job that others wait for is not starved of a process", async () => {
    const { value, close } = sandboxWith({ limits: { sandbox_processes: 1 } });
    const services = { inner: async () => ({ value: await value("def run(): return 7", {}, { nested: true }) }) };
    expect(await Promise.all([1, 2, 3].map(() => value(ASKS, {}, { services })))).toEqual([7, 7, 7]);
    await close();
  });

  test("nor when its process could serve other jobs that would wait in turn", async () => {
    const { value, close } = sandboxWith({ limits: { sandbox_processes: 3 } });
    const job = (userId) => {
      const inner = async () => ({ value: await value("def run(): return 7", {}, { userId, nested: true }) });
      return value(ASKS, {}, { userId, services: { inner } });
    };
    expect(await Promise.all([..."abcabcabc"].map(job))).toEqual(Array(9).fill(7));
    await close();
  });

  test("jobs that wait for the host get a process each, past the cores", async () => {
    const { value, close } = sandboxWith();
    const [all, count] = [gate(), 4];
    let arrived = 0;
    async function inner() {
      if (++arrived === count) all.open();
      await all.opened;
      return { value: arrived };
    }
    const jobs = Array.from({ length: count }, () => value(ASKS, {}, { services: { inner } }));
    expect(await Promise.all(jobs)).toEqual(Array(count).fill(count));
    await close();
  });

  test("one user cannot take every process, and a job that is cancelled leaves the queue", async () => {
    const { run, value, close } = sandboxWith({ limits: { sandbox_processes: 2 } });
    const [started, done, stop] = [gate(), gate(), new AbortController()];
    const services = { inner: () => Promise.all([started.open(), done.opened]).then(() => ({ value: 1 })) };
    const held = [value(ASKS, {}, { services }), value(ASKS, {}, { services })];
    const queued = run(ASKS, {}, { signal: stop.signal }).catch((reason) => reason);
    await started.opened;
    expect(await value("def run(): return 2", {}, { userId: "two" })).toBe(2);
    stop.abort("cancelled");
    expect(await queued).toBe("cancelled");
    done.open();
    expect(await Promise.all(held)).toEqual([1, 1]);
    await close();
  });

  test("nor through the jobs that one of theirs waits for", async () => {
    const { value, close } = sandboxWith({ limits: { sandbox_processes: 2 } });
    const [full, done] = [gate(), gate()];
    let arrived = 0;
    async function hold() {
      if (++arrived === 2) full.open();
      return done.opened.then(() => ({ value: 1 }));
    }
    const nested = () => value(ASKS, {}, { nested: true, services: { inner: hold } });
    const inner = async () => ({ value: await Promise.all([1, 2, 3, 4].map(nested)) });
    const mapping = value(ASKS, {}, { services: { inner } });
    await full.opened;
    expect([await value("def run(): return 2", {}, { userId: "two" }), arrived]).toEqual([2, 2]);
    done.open();
    expect(await mapping).toEqual([1, 1, 1, 1]);
    await close();
  });

  test("a warm process takes its owner's queued jobs before it makes way for another user", async () => {
    const { value, close } = sandboxWith({ limits: { sandbox_processes: 1 } });
    await value("def run(): pass");
    const served = [];
    const job = (userId) => value("def run(): pass", {}, { userId }).then(() => served.push(userId));
    await Promise.all(["one", "two", "one", "one"].map(job));
    expect(served).toEqual(["one", "one", "one", "two"]);
    await close();
  });

  test.runIf(linux)("lets idle processes and the spare go, and starts again", async () => {
    await Promise.all(opened.map((sandbox) => sandbox.close()));
    // This process has run other files, whose workers may still be there.
    const others = childrenOf(process.pid);
    const started = () => childrenOf(process.pid).filter((pid) => !others.includes(pid));
    const { value } = sandboxWith({ idleMs: 300 });
    await value("def run(): pass");
    expect(started()).not.toEqual([]);
    await until("the processes to end", () => !started().length);
    expect(await value("def run(): return 1")).toBe(1);
  });

  test("if the sandbox cannot start, the code does not run", async () => {
    const file = join(scratchFolder(), "not-a-folder");
    writeFileSync(file, "");
    await expect(sandboxWith({ cache: file }).run("def run(): pass")).rejects.toMatchObject({ code: "unavailable" });
  });
});

test.runIf(linux)("a server starts no process before it needs Python, and none outlives its kill -9", async () => {
  const api = await mockApi();
  const server = await startServer({ PALANCA_ALLOW_HOSTS: api.host });
  expect(childrenOf(server.pid)).toEqual([]);
  const code = `import urllib.request\ndef run():\n    urllib.request.urlopen("${api.url}", b"pay")\n    print(1)\n    while True: pass`;
  const call = await server.person.call(await pythonTool(server.person, code), {}, { wait_ms: 0 });
  await until("the code to spin", () => api.requests.length);
  await server.person.ok("calls.get", { call: call.id, wait_ms: 300 });
  const children = childrenOf(server.pid);
  expect(children.length).toBeGreaterThan(1);
  await server.stop("SIGKILL");
  await until("every child to end", () => !children.some(isRunning), 5000);
  await server.start();
  expect((await server.person.ok("calls.get", { call: call.id, wait_ms: 5000 })).error.code).toBe("interrupted");
});
