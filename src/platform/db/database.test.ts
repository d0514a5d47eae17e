import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { pino } from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { until } from "../../../test/support/loopback.ts";
import { createDatabase } from "../../../test/support/postgres.ts";
import { scratchFolder } from "../../../test/support/server.ts";
import { Outage } from "../../base/errors/errors.ts";
import { parseJson, toJson } from "../../base/json/json.ts";
import { openDatabase } from "./database.ts";
import { MIGRATIONS, migrate, readMeta, writeMeta } from "./migrate.ts";
import { page } from "./page.ts";
import { prepared } from "./prepared.ts";

const POSTGRES = process.env.TEST_POSTGRES_URL;
const log = pino({ level: "silent" });
const accept = async () => {};
const request = {
  alias: "test.change",
  caller: { userId: "someone", actorId: "someone", token: null },
  description: null,
};

async function open(where) {
  const db = await openDatabase(where, log);
  onTestFinished(() => db.close());
  await migrate(db, accept);
  return db;
}

describe.for(["sqlite", "postgres"])("on %s", (dialect) => {
  const it = test.skipIf(dialect === "postgres" && !POSTGRES);
  const fresh = async () => ({
    data: scratchFolder(),
    databaseUrl: dialect === "postgres" ? await createDatabase(POSTGRES) : undefined,
  });

  it("gives bytes as a Buffer, and a table's columns as they are after a change", async () => {
    const db = await open(await fresh());
    const seen = await db.transact(async (tx) => {
      const all = async () => (await sql`select * from things`.execute(tx)).rows;
      await sql`create table things (a bytea, b bytea)`.execute(tx);
      await sql`insert into things values (${Buffer.from([0, 255])}, ${Buffer.alloc(0)})`.execute(tx);
      const before = await all();
      await sql`alter table things rename column b to c`.execute(tx);
      return [...before, ...(await all())];
    });
    expect(seen).toStrictEqual([
      { a: Buffer.from([0, 255]), b: Buffer.alloc(0) },
      { a: Buffer.from([0, 255]), c: Buffer.alloc(0) },
    ]);
  });

  it.for(["transact", "record"])("%s: one that fails is undone, and takes no neighbour with it", async (method) => {
    const db = await open(await fresh());
    const results = await Promise.allSettled(
      Array.from({ length: 30 }, (_, index) =>
        db[index % 5 ? method : "transact"](async (tx) => {
          await tx
            .insertInto("counters")
            .values({ name: `n${index}`, value: index })
            .execute();
          if (index % 3 === 1) throw new Error("changed its mind");
          if (index % 3 === 2)
            await tx.insertInto("counters").values({ name: "tool", value: 0 }).returningAll().execute();
        }),
      ),
    );
    const stored = await db.read
      .selectFrom("counters")
      .select("value")
      .where("name", "like", "n%")
      .orderBy("value")
      .execute();
    expect(stored.map(({ value }) => value)).toEqual([0, 3, 6, 9, 12, 15, 18, 21, 24, 27]);
    expect(results.slice(0, 3).map(({ reason }) => reason && db.backend.isUniqueViolation(reason))).toEqual([
      undefined,
      false,
      true,
    ]);
  });

  it("raw SQL that reads does not wait for the writer", async () => {
    const db = await open(await fresh());
    const { rows } = await db.transact(() => sql`select count(*) as users from users`.execute(db.read));
    expect(rows).toEqual([{ users: 0 }]);
  });

  it("a read outside a transaction sees only what is committed", async () => {
    const db = await open(await fresh());
    const during = await db.transact(async (tx) => {
      await writeMeta(tx, "colour", "red");
      return [await readMeta(tx, "colour"), await readMeta(db.read, "colour")];
    });
    expect([...during, await readMeta(db.read, "colour")]).toEqual(["red", undefined, "red"]);
  });

  it("JSON text, times and bytes come back as they were stored", async () => {
    const db = await open(await fresh());
    const value = { text: "a\u0000b \ud800 😀", id: 9007199254740993n };
    const data = Buffer.from([0, 255, 1]);
    await db.transact(async (tx) => {
      await writeMeta(tx, "odd", toJson(value));
      await tx
        .insertInto("file_chunks")
        .values({ file_id: "f", position: Date.UTC(2100, 0), data })
        .execute();
    });
    const chunk = await db.read.selectFrom("file_chunks").selectAll().executeTakeFirst();
    expect([parseJson(await readMeta(db.read, "odd")), chunk.position, Buffer.from(chunk.data)]).toEqual([
      value,
      Date.UTC(2100, 0),
      data,
    ]);
  });

  it("a prepared query takes new values each time, and pages cover every row once", async () => {
    const db = await open(await fresh());
    const insert = prepared((tx, param) =>
      tx
        .insertInto("sessions")
        .values({ id: param("id"), name: param("id"), owner_id: "o", created_at: 0, bytes: 0, context: "{}" }),
    );
    for (const id of "abcde") await db.transact((tx) => insert(tx, { id }));
    const pages = [];
    let cursor = null;
    do {
      const { items, next_cursor } = await page(
        db.read.selectFrom("sessions").selectAll(),
        { limit: 2, cursor },
        ({ id }) => id,
      );
      pages.push(items.join(""));
      cursor = next_cursor;
    } while (cursor);
    expect(pages).toEqual(["ed", "cb", "a"]);
  });

  it("a cache remembers until a change, and the change is audited with it or not at all", async () => {
    const db = await open(await fresh());
    const colour = db.cached(() => readMeta(db.read, "colour"));
    await db.change(request, "first", (tx) => writeMeta(tx, "colour", "red"));
    expect(await colour()).toBe("red");
    await db.transact((tx) => writeMeta(tx, "colour", "green"));
    await expect(db.change(request, "failed", () => Promise.reject(new Error("no")))).rejects.toThrow("no");
    expect(await colour()).toBe("red");
    await db.change(request, "second", (tx) => writeMeta(tx, "colour", "blue"));
    expect(await colour()).toBe("blue");
    expect(await db.read.selectFrom("audit").select("subject").orderBy("seq").execute()).toEqual([
      { subject: '"first"' },
      { subject: '"second"' },
    ]);
  });

  it("a migration is all or nothing, keeps the data, and a newer schema is refused", async () => {
    const where = await fresh();
    const db = await open(where);
    await db.transact((tx) => writeMeta(tx, "colour", "red"));
    const addTable = (tx) => sql`create table added (a text)`.execute(tx);
    await expect(
      migrate(db, accept, [...MIGRATIONS, addTable, () => Promise.reject(new Error("broken"))]),
    ).rejects.toThrow("broken");
    await migrate(db, accept, [...MIGRATIONS, addTable]);
    expect([await readMeta(db.read, "colour"), await readMeta(db.read, "schema")]).toEqual([
      "red",
      String(MIGRATIONS.length + 1),
    ]);
    expect(existsSync(join(where.data, `palanca.db.schema-${MIGRATIONS.length}`))).toBe(dialect === "sqlite");
    await expect(migrate(db, accept)).rejects.toThrow(/newer Palanca/);
  });
});

test("SQLite syncs every commit, and refuses a value that would abort the process", async () => {
  const db = await open({ data: scratchFolder() });
  expect((await db.transact((tx) => sql`pragma synchronous`.execute(tx))).rows).toEqual([{ synchronous: 2 }]);
  await expect(db.transact((tx) => writeMeta(tx, "flag", true))).rejects.toThrow(/type boolean/);
});

test("a full disk fails the whole group, and later transactions work again", async () => {
  const db = await open({ data: scratchFolder() });
  const limit = (pages) => db.transact((tx) => sql.raw(`pragma max_page_count = ${pages}`).execute(tx));
  await limit(1);
  const results = await Promise.allSettled(
    ["small", "x".repeat(1e6)].map((value, index) => db.transact((tx) => writeMeta(tx, `k${index}`, value))),
  );
  expect(results[1].reason.message).toMatch(/full/);
  expect(await readMeta(db.read, "k0")).toBe(results[0].status === "fulfilled" ? "small" : undefined);
  await limit(1e6);
  await db.transact((tx) => writeMeta(tx, "k1", "fits"));
  expect(await readMeta(db.read, "k1")).toBe("fits");
});

test("a commit that the disk refuses is an outage, on either thread, and stores nothing", async (context) => {
  context.skip(spawnSync("prlimit", ["--version"]).status !== 0, "needs prlimit");
  const db = await open({ data: scratchFolder() });
  const limit = (bytes) => execFileSync("prlimit", [`--pid=${process.pid}`, `--fsize=${bytes}:`]);
  const write = (key) => db.record((tx) => writeMeta(tx, key, "value")).catch((error) => error);
  await write("before");
  limit(1);
  const errors = await Promise.all(["a", "b"].map(write))
    .then(async (two) => [...two, await write("c")])
    .finally(() => limit("unlimited"));
  expect(errors).toEqual(Array(3).fill(expect.any(Outage)));
  await write("d");
  const stored = await Promise.all([..."abcd"].map((key) => readMeta(db.read, key)));
  expect(stored).toEqual([undefined, undefined, undefined, "value"]);
});

test("work that comes while SQLite closes, or after, is refused and does not abort the process", async () => {
  const db = await openDatabase({ data: scratchFolder() }, log);
  await migrate(db, accept);
  const write = () => db.record((tx) => writeMeta(tx, "colour", "red"));
  await Promise.all([db.close(), expect(write()).rejects.toThrow(Outage)]);
  await expect(write()).rejects.toThrow(Outage);
  await expect(readMeta(db.read, "colour")).rejects.toThrow(Outage);
});

test.skipIf(!POSTGRES)("a change is heard though its process says nothing after the commit", async () => {
  const where = { databaseUrl: await createDatabase(POSTGRES) };
  const [one, other] = await Promise.all([open(where), open(where)]);
  let heard = 0;
  other.signals.on("changed", () => heard++);
  await one.backend.peers.close();
  await expect(one.change(request, "colour", () => Promise.reject(new Error("undone")))).rejects.toThrow("undone");
  await one.change(request, "colour", (tx) => writeMeta(tx, "colour", "blue"));
  await until("the change to be heard", () => heard === 1);
});

test.skipIf(!POSTGRES)("on Postgres a cached value expires, though no change was signalled", async () => {
  const db = await open({ databaseUrl: await createDatabase(POSTGRES) });
  await db.transact((tx) => writeMeta(tx, "colour", "red"));
  const colour = db.cached(() => readMeta(db.read, "colour"));
  await colour();
  await db.transact((tx) => writeMeta(tx, "colour", "blue"));
  expect(await colour()).toBe("red");
  await until("the value to expire", async () => (await colour()) === "blue", 30_000);
});

test.skipIf(!POSTGRES)("processes on one Postgres migrate once, hear of changes, and know who is alive", async () => {
  const where = { databaseUrl: await createDatabase(POSTGRES) };
  const [one, other] = await Promise.all([open(where), open(where)]);
  await one.transact((tx) => writeMeta(tx, "colour", "red"));
  const colour = other.cached(() => readMeta(other.read, "colour"));
  expect(await colour()).toBe("red");
  await one.change(request, "colour", (tx) => writeMeta(tx, "colour", "blue"));
  await until("the other's cache to be emptied", async () => (await colour()) === "blue");

  const third = await openDatabase(where, log);
  expect(await one.backend.isAlive(third.backend.server)).toBe(true);
  await third.close();
  await until("the third to be seen gone", async () => !(await one.backend.isAlive(third.backend.server)));
});
