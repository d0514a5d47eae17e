import { setImmediate as nextTurn } from "node:timers/promises";
import { type Selectable, sql } from "kysely";
import { z } from "zod";
import { because } from "../../base/errors/cause.ts";
import { notFound, PalancaError } from "../../base/errors/errors.ts";
import { rule } from "../../base/errors/zod-issues.ts";
import { newId } from "../../base/ids.ts";
import { line } from "../../base/schema/fields.ts";
import { overLimit } from "../../base/settings/limits.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Database } from "../../platform/db/database.ts";
import type { DbTables, Queries } from "../../platform/db/tables.ts";
import { CHUNK_BYTES, type Content, HiddenFiles, insertChunks, SLICE_BYTES } from "./chunks.ts";
import { mediaTypeFor } from "./media-types.ts";
import { ensureSession, type Session } from "./sessions.ts";

export type FileRow = Omit<Selectable<DbTables["files"]>, "seq">;

export const filePath = line(500)
  .transform((path) => path.replace(/^(\.\/)+/, ""))
  .refine(
    (path) => !path.includes("\\") && path.split("/").every((part) => part !== "" && part !== "." && part !== ".."),
    rule(because("invalid_file_path", "must be a relative path inside the session's folder, such as reports/june.csv")),
  );

export const fileView = z.object({
  id: z.string(),
  path: z.string(),
  bytes: z.int(),
  media_type: z.string(),
  url: z.string(),
});
export type FileView = z.output<typeof fileView>;

export interface NewFile {
  id?: string;
  ownerId: string;
  /** The token that may read it whatever its scopes. */
  tokenId: string | null;
  /** Without one, the file is reached by its id alone. */
  session: Session | null;
  /** For a file without a session of its own: the session of the work that made it. */
  origin?: string | null;
  path: string;
  mediaType?: string;
  /** It is streamed, and joins parts that each kept to the limit on one file. */
  unlimited?: boolean;
}

interface Reader {
  userId: string;
  tokenId: string | null;
  session: Session | null;
  agentId: string | null;
  depth: number;
}

/** Files live in the database, in chunks, so that every server has them and one backup holds everything. */
export class Files {
  readonly #hidden: HiddenFiles;

  constructor(
    private readonly db: Database,
    private readonly settings: Settings,
  ) {
    this.#hidden = new HiddenFiles(db);
  }

  url(id: string): string {
    return `${this.settings.url}/files/${id}`;
  }

  present({ id, path, bytes, media_type }: FileRow): FileView {
    return { id, path, bytes, media_type, url: this.url(id) };
  }

  /** Stores a file, in place of any with the same path in its session, as part of a transaction. */
  async put(tx: Queries, file: NewFile, content: Buffer): Promise<FileRow> {
    this.checkSize(content.length);
    this.db.requireRoom(content.length, { inOneTransaction: true });
    const row = await this.#insertRow(tx, file, content.length, (old) => this.remove(tx, old));
    await insertChunks(tx, row.id, content, 0);
    return row;
  }

  /** As `put`, with the content of another file. It does nothing if a file with this id exists. */
  async copy(tx: Queries, source: FileRow, file: NewFile & { id: string }): Promise<void> {
    if (await tx.selectFrom("files").select("id").where("id", "=", file.id).executeTakeFirst()) return;
    await this.#insertRow(tx, file, source.bytes, (old) => this.remove(tx, old));
    await sql`insert into file_chunks (file_id, position, data)
      select ${file.id}, position, data from file_chunks where file_id = ${source.id}`.execute(tx);
  }

  /** As `put`, by itself. A large file goes in slices, between which other work goes on, and appears all at once. */
  async write(file: Omit<NewFile, "id">, content: Content): Promise<FileRow> {
    const id = newId();
    const small = Buffer.isBuffer(content) && content.length <= SLICE_BYTES ? content : undefined;
    if (Buffer.isBuffer(content)) this.checkFits(content.length);
    let untidy = !small;
    try {
      const bytes =
        small?.length ?? (await this.#hidden.stage(id, content, file.unlimited ? () => {} : this.checkSize));
      return await this.db.transact(async (tx) => {
        if (small) await insertChunks(tx, id, small, 0);
        else await this.#hidden.release(tx, id);
        return this.#insertRow(tx, { ...file, id }, bytes, (old) => {
          untidy ||= old.bytes > SLICE_BYTES;
          return old.bytes > SLICE_BYTES ? this.discard(tx, old) : this.remove(tx, old);
        });
      });
    } catch (error) {
      if (!small) await this.#hidden.abandon(id);
      throw error;
    } finally {
      if (untidy) await this.sweep();
    }
  }

  readonly checkSize = (bytes: number): void => {
    const { limits } = this.settings;
    if (bytes > limits.file_bytes) throw overLimit(limits, "file_bytes", because("file_too_large", "Split the file."));
  };

  /** For a file whose size is known before it is written. */
  checkFits(bytes: number): void {
    this.checkSize(bytes);
    this.db.requireRoom(bytes);
  }

  /** Inserts a file's row, and adds its size to its session's total. */
  async #insertRow(
    tx: Queries,
    file: NewFile,
    bytes: number,
    replace: (old: FileRow) => Promise<void>,
  ): Promise<FileRow> {
    const { limits } = this.settings;
    const { session, path } = file;
    if (session) {
      await ensureSession(tx, session);
      // Locking the session's row first serialises the writers in one session.
      const grown = await this.#resize(tx, session.id, bytes);
      if (grown === undefined)
        throw notFound(
          "session",
          session.name,
          because("session_deleted_meanwhile", "It was deleted while this work was going on."),
        );
      const old = await this.atPath(session.id, path, tx);
      if (grown - (old?.bytes ?? 0) > limits.session_bytes)
        throw overLimit(limits, "session_bytes", because("session_full", "Delete some of its files."));
      if (old) await replace(old);
    }
    const row = {
      id: file.id ?? newId(),
      owner_id: file.ownerId,
      created_at: Date.now(),
      session_id: session?.id ?? null,
      path,
      media_type: mediaTypeFor(path, file.mediaType),
      bytes,
      token_id: file.tokenId,
      origin: file.origin ?? null,
    };
    await tx.insertInto("files").values(row).execute();
    return row;
  }

  async #resize(tx: Queries, sessionId: string, by: number): Promise<number | undefined> {
    const resized = await tx
      .updateTable("sessions")
      .set((session) => ({ bytes: session("bytes", "+", by) }))
      .where("id", "=", sessionId)
      .returning("bytes")
      .executeTakeFirst();
    return resized?.bytes;
  }

  /** Hides a file. Call `sweep` after the commit to free its space. */
  async discard(tx: Queries, file: FileRow): Promise<void> {
    if ((await this.#hidden.discard(tx, "id", file.id)) && file.session_id)
      await this.#resize(tx, file.session_id, -file.bytes);
  }

  /** As `remove`, by itself and in slices. */
  async delete(file: FileRow): Promise<void> {
    await this.db.reclaim((tx) => this.discard(tx, file));
    await this.sweep();
  }

  /** Hides all of a session's files. Call `sweep` after the commit to free their space. */
  async discardFolder(tx: Queries, sessionId: string): Promise<void> {
    await this.#hidden.discard(tx, "session_id", sessionId);
  }

  /** Frees the space of deleted files, and of those that a process was writing when it died. */
  sweep(): Promise<void> {
    return this.#hidden.sweep();
  }

  async remove(tx: Queries, file: FileRow): Promise<void> {
    const { numDeletedRows } = await tx.deleteFrom("files").where("id", "=", file.id).executeTakeFirst();
    await tx.deleteFrom("file_chunks").where("file_id", "=", file.id).execute();
    if (file.session_id && numDeletedRows) await this.#resize(tx, file.session_id, -file.bytes);
  }

  atPath(sessionId: string, path: string, db = this.db.read): Promise<FileRow | undefined> {
    return db
      .selectFrom("files")
      .selectAll()
      .where("session_id", "=", sessionId)
      .where("path", "=", path)
      .executeTakeFirst();
  }

  /** A skill gets the files as a real folder, in which one path cannot be both a file and a folder. */
  async refuseClash(sessionId: string, path: string): Promise<void> {
    const parents = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
    const paths = this.db.read.selectFrom("files").select("path").where("session_id", "=", sessionId).limit(1);
    // What starts with "a/" sorts from there to "a0", byte by byte.
    const inBytes = this.db.backend.dialect === "postgres" ? sql`path collate "C"` : sql`path`;
    const clash =
      (await paths.where(inBytes, ">=", `${path}/`).where(inBytes, "<", `${path}0`).executeTakeFirst()) ??
      (parents.length ? await paths.where("path", "in", parents).executeTakeFirst() : undefined);
    if (!clash) return;
    const cause = because(
      "file_and_folder_clash",
      `"${path}" and "${clash.path}" cannot both be files: one would be a folder of the other.`,
      { path, other: clash.path },
    );
    throw new PalancaError("conflict", cause, "Choose another path, or delete that file.");
  }

  #byId(ownerId: string, id: string): Promise<FileRow | undefined> {
    return this.db.read
      .selectFrom("files")
      .selectAll()
      .where("id", "=", id)
      .where("owner_id", "=", ownerId)
      .executeTakeFirst();
  }

  async get(ownerId: string, id: string): Promise<FileRow> {
    const row = await this.#byId(ownerId, id);
    if (!row) throw notFound("file", id, because("file_not_found", "files.list shows a session's files."));
    return row;
  }

  /**
   * A file that a call names: a path or an id in the call's session, or the id of a file in none, such as a large
   * output. Of those, an agent or a skill reaches only the ones that work in its own session made.
   */
  async named({ userId: ownerId, tokenId, session, agentId, depth }: Reader, ref: string): Promise<FileRow> {
    const isOwn = ({ origin, token_id }: FileRow) =>
      session ? origin === session.id : !origin && token_id === tokenId;
    const path = filePath.safeParse(ref).data;
    const file = path && ((session && (await this.atPath(session.id, path))) ?? (await this.#byId(ownerId, ref)));
    if (file && (file.session_id ? file.session_id === session?.id : (!agentId && !depth) || isOwn(file))) return file;
    throw notFound(
      "file",
      ref,
      session
        ? because("named_file_not_found", "files.list shows this session's files.")
        : because("file_needs_session", "Give the call the session that has the file."),
    );
  }

  /** The bytes from `start` to before `end`, a chunk at a time. */
  async *chunks(file: Pick<FileRow, "id" | "bytes">, start = 0, end = file.bytes): AsyncGenerator<Buffer> {
    for (let position = start - (start % CHUNK_BYTES); position < Math.min(end, file.bytes); position += CHUNK_BYTES) {
      const chunk = await this.db.read
        .selectFrom("file_chunks")
        .select("data")
        .where("file_id", "=", file.id)
        .where("position", "=", position)
        .executeTakeFirst();
      if (!chunk)
        throw notFound(
          "file",
          file.id,
          because("file_replaced_meanwhile", "It was replaced or deleted while it was being read."),
        );
      yield chunk.data.subarray(Math.max(0, start - position), end - position);
      // SQLite's reads are synchronous, so without this nothing else would run until the whole file was read.
      if (position + CHUNK_BYTES < end) await nextTurn();
    }
  }

  async read(file: Pick<FileRow, "id" | "bytes">, start?: number, end?: number): Promise<Buffer> {
    const parts: Buffer[] = [];
    for await (const part of this.chunks(file, start, end)) parts.push(part);
    return Buffer.concat(parts);
  }
}
