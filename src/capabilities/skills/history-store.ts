import { setImmediate as nextTurn } from "node:timers/promises";
import { parseJson, toJson } from "../../base/json/json.ts";
import type { Journal } from "../../engine/calls/journal.ts";
import type { Database } from "../../platform/db/database.ts";
import { preparedInsert } from "../../platform/db/rows.ts";
import type { DbTables, Queries, Work } from "../../platform/db/tables.ts";

// A skill's history is stored as numbered parts. A part is a JSON head, and a body of any size that is cut into rows.
// The head is in the last row, so a part without one was never finished.

type Row = DbTables["skill_history"];
/** Where something is in a part's body. */
export type Span = [start: number, length: number];

const CHUNK_BYTES = 256 * 1024;
const CHUNKS_PER_COMMIT = 4;

const insertRow = preparedInsert<Row>("skill_history");

/** A row that is still in memory. Its pieces are joined only when it is written. */
export interface UnsavedRow {
  part: number;
  chunk: number;
  pieces: Uint8Array[];
  head?: object;
}

/** Collects one part's body, and passes on each row as it fills up. */
export class PartWriter {
  #length = 0;
  #pieces: Uint8Array[] = [];

  constructor(
    readonly part: number,
    private readonly onFullRow: (row: UnsavedRow) => void,
  ) {}

  add(bytes: Uint8Array): Span {
    const start = this.#length;
    for (let done = 0; done < bytes.length; ) {
      const chunk = Math.floor(this.#length / CHUNK_BYTES);
      const piece = bytes.subarray(done, done + CHUNK_BYTES - (this.#length % CHUNK_BYTES));
      this.#pieces.push(piece);
      this.#length += piece.length;
      done += piece.length;
      if (this.#length % CHUNK_BYTES === 0) this.onFullRow({ part: this.part, chunk, pieces: this.#pieces.splice(0) });
    }
    return [start, bytes.length];
  }

  lastRow(head: object): UnsavedRow {
    return { part: this.part, chunk: Math.floor(this.#length / CHUNK_BYTES), pieces: this.#pieces, head };
  }
}

/** The rows of one skill call, which all of its attempts share. */
export class HistoryStore {
  /** This pass has written rows. */
  isUsed = false;
  #cached: { part: number; chunk: number; data: Buffer } | undefined;

  constructor(
    private readonly db: Database,
    private readonly journal: Journal,
    private readonly callId: string,
  ) {}

  #rows() {
    return this.db.read.selectFrom("skill_history").where("call_id", "=", this.callId);
  }

  /** The heads of the finished parts with numbers in this range, in order. */
  async heads<Head>(first: number, last = Number.MAX_SAFE_INTEGER): Promise<Head[]> {
    const finished = this.#rows().where("part", ">=", first).where("part", "<=", last).where("head", "is not", null);
    const rows = await finished.select("head").orderBy("part").execute();
    return rows.map(({ head }) => parseJson<Head>(head as string));
  }

  async read(part: number, [start, length]: Span): Promise<Buffer> {
    const content = Buffer.alloc(length);
    for (let done = 0; done < length; ) {
      if (done) await nextTurn();
      const data = await this.#chunk(part, Math.floor((start + done) / CHUNK_BYTES));
      const copied = data.copy(content, done, (start + done) % CHUNK_BYTES);
      if (!copied) throw new Error(`Part ${part} of the history of call ${this.callId} is cut short`);
      done += copied;
    }
    return content;
  }

  async #chunk(part: number, chunk: number): Promise<Buffer> {
    if (this.#cached?.part === part && this.#cached.chunk === chunk) return this.#cached.data;
    const row = this.#rows().where("part", "=", part).where("chunk", "=", chunk);
    const { data } = await row.select("data").executeTakeFirstOrThrow();
    this.#cached = { part, chunk, data };
    return data;
  }

  async insert(tx: Queries, rows: UnsavedRow[]): Promise<void> {
    for (const { part, chunk, pieces, head } of rows) {
      this.isUsed = true;
      await insertRow(tx, {
        call_id: this.callId,
        part,
        chunk,
        head: head ? toJson(head) : null,
        data: Buffer.concat(pieces),
      });
    }
  }

  /** Writes and removes rows from the list, a few to a commit, until one more commit can take the rest. */
  async writeAhead(rows: UnsavedRow[]): Promise<void> {
    while (rows.length > CHUNKS_PER_COMMIT) {
      const some = rows.splice(0, CHUNKS_PER_COMMIT);
      await this.write((tx) => this.insert(tx, some));
    }
  }

  async write(work: Work): Promise<void> {
    await this.journal.record(work);
    await this.journal.confirm();
  }

  delete(tx: Queries, first: number, last = Number.MAX_SAFE_INTEGER) {
    const all = tx.deleteFrom("skill_history").where("call_id", "=", this.callId);
    return all.where("part", ">=", first).where("part", "<=", last).execute();
  }

  /** For the transaction that ends an attempt. Only a failure in a run can be followed by another. */
  deleteUnlessRetriable(tx: Queries, attemptId: string) {
    const retriable = tx
      .selectFrom("calls")
      .select("id")
      .where("id", "=", attemptId)
      .where("status", "=", "failed")
      .where("run_id", "is not", null);
    return tx
      .deleteFrom("skill_history")
      .where("call_id", "=", this.callId)
      .where(({ not, exists }) => not(exists(retriable)))
      .execute();
  }
}
