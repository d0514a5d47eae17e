import { pino } from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { createDatabase } from "../../../test/support/postgres.ts";
import { scratchFolder } from "../../../test/support/server.ts";
import { charge } from "../../engine/calls/credits.ts";
import { openDatabase } from "../../platform/db/database.ts";
import { independent } from "../../platform/db/independent.ts";
import { migrate } from "../../platform/db/migrate.ts";
import { fence } from "./fence.ts";
import { finishRun, insertRun, newRun } from "./store.ts";

const POSTGRES = process.env.TEST_POSTGRES_URL;

// On Postgres each of these is one statement for all the members of a commit, and must do what it does for one.
describe.for(["sqlite", "postgres"])("writes that share a commit on %s", (dialect) => {
  const it = test.skipIf(dialect === "postgres" && !POSTGRES);

  async function open() {
    const databaseUrl = dialect === "postgres" ? await createDatabase(POSTGRES) : undefined;
    const db = await openDatabase({ data: scratchFolder(), databaseUrl }, pino({ level: "silent" }));
    onTestFinished(() => db.close());
    await migrate(db, async () => {});
    const together = (values, write) =>
      Promise.all(values.map((one) => db.record(independent("lane", (tx) => write(tx, one)))));
    const stored = () => db.read.selectFrom("runs").selectAll().orderBy("seq").execute();
    return { db, together, stored };
  }

  const runOf = (id, fields = {}) => newRun({ id, owner_id: "owner", trigger_type: "test", trace: null, ...fields });

  it("rows are stored in order and as given, and each update reaches its own", async () => {
    const { together, stored } = await open();
    const runs = ['"\\u0000"', "'; --", "ñ🎉\n\\", "null", "", '{"n":9007199254740993}'].map((input, index) =>
      runOf(`run ${9 - index}`, { input, scheduled_for: index % 2 ? 2 ** 52 : null }),
    );
    await together(runs, insertRun);
    expect(await stored()).toMatchObject(runs);
    const ended = runs
      .slice(1)
      .map((run, index) => ({ ...run, status: "failed", finished_at: index, error: run.input }));
    await together(ended, finishRun);
    expect(await stored()).toMatchObject([runs[0], ...ended]);
  });

  it("a lone surrogate, which Postgres refuses in JSON, costs no member its row", async () => {
    const { together, stored } = await open();
    await together([runOf("a", { input: "x\ud800" }), runOf("b", { input: "y" })], insertRun);
    expect((await stored()).map(({ input }) => input).sort()).toEqual(["x\ufffd", "y"]);
  });

  it("a fence passes only the holder of an unfinished run, and only its first sets the status", async () => {
    const { together, stored } = await open();
    const runs = [
      runOf("new"),
      runOf("parked", { epoch: 1, status: "waiting", started_at: 5 }),
      runOf("taken", { epoch: 3, status: "running", started_at: 5 }),
      runOf("cancelled", { epoch: 1, status: "cancelled", finished_at: 6 }),
    ];
    await together(runs, insertRun);
    const holds = [
      { id: "new", epoch: 0, credits: 1, started_at: 7 },
      { id: "parked", epoch: 1, credits: 2, started_at: null },
      { id: "taken", epoch: 2, credits: 3, started_at: null },
      { id: "taken", epoch: 3, credits: 4, started_at: null },
      { id: "cancelled", epoch: 1, credits: 5, started_at: 7 },
      { id: "deleted", epoch: 1, credits: 6, started_at: null },
    ];
    expect(await together(holds, fence)).toEqual([true, true, false, true, false, false]);
    expect(await stored()).toMatchObject([
      { epoch: 1, status: "running", started_at: 7, credits: 1 },
      { ...runs[1], credits: 2 },
      { ...runs[2], credits: 4 },
      runs[3],
    ]);
  });

  it("of charges that pass a cap together, those that fit are made", async () => {
    const { db, together } = await open();
    const team = { id: "team_1", slug: "sales", name: "Sales", created_at: 0, second_person: 0, credit_limit: 10 };
    await db.transact((tx) => tx.insertInto("teams").values(team).execute());
    const charging = (amounts) => together(amounts, (tx, credits) => charge(tx, team.id, credits, 0));
    expect(await charging([1, 2])).toEqual([true, true]);
    expect(await charging([4, 4, 3, 1, 0])).toEqual([true, false, true, false, true]);
    expect(await db.read.selectFrom("credit_totals").select("spent").execute()).toEqual([{ spent: 10 }]);
  });
});
