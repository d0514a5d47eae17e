import { setImmediate as nextTurn } from "node:timers/promises";
import { type Selectable, sql } from "kysely";
import { LRUCache } from "lru-cache";
import { because, type Cause } from "../../base/errors/cause.ts";
import { notFound, PalancaError } from "../../base/errors/errors.ts";
import { nearest } from "../../base/errors/suggest.ts";
import { newId } from "../../base/ids.ts";
import { parseJson, toJson, valueAt } from "../../base/json/json.ts";
import type { Page, Paging, Ref } from "../../base/schema/fields.ts";
import { areaOf, nounOf, withArticle } from "../../base/text/text.ts";
import type { Database } from "../../platform/db/database.ts";
import { dropLinks, refuseIfLinked, secretLink, setLinks } from "../../platform/db/links.ts";
import { page } from "../../platform/db/page.ts";
import { type Params, prepared } from "../../platform/db/prepared.ts";
import { preparedInsert } from "../../platform/db/rows.ts";
import type { DbTables, Queries } from "../../platform/db/tables.ts";
import { saveVersion } from "../../platform/db/versions.ts";
import { queueNotice } from "../../platform/mail/outbox.ts";
import { namedIn, sealedIn } from "../../platform/secrets/slots.ts";
import { isActingKind } from "./acting.ts";
import type { Author, Body, Kind, Stored } from "./kind.ts";

/** The owner of what ships with Palanca. */
export const BUILT_IN = "palanca";

type Named<B extends Body> = Pick<Kind<B>, "name"> & Partial<Pick<Kind<B>, "schema">>;

function toStored<B extends Body>(row: Row): Stored<B> {
  return {
    id: row.id,
    ownerId: row.owner_id,
    trusted: row.trusted === 1,
    version: row.version,
    createdAt: row.created_at,
    updatedAt: row.updated_at,
    body: parseJson(row.body),
  };
}

type Row = Omit<Selectable<DbTables["definitions"]>, "seq">;

// An apply writes thousands of definitions in one transaction, for which all other writes wait.

const countOne = prepared((db, param: Params<{ kind: string }>) =>
  db
    .updateTable("counters")
    .set((row) => ({ value: row("value", "+", 1) }))
    .where("name", "=", param("kind"))
    .returning("value"),
);

const holdersOf = prepared((db, param: Params<{ kind: string; slug: string; ownerId: string }>) => {
  const of = db.selectFrom("definitions").select(["id", "owner_id", "shared"]);
  const named = of.where("kind", "=", param("kind")).where("slug", "=", param("slug"));
  return named.where("owner_id", "=", param("ownerId")).unionAll(named.where((row) => row("shared", "=", row.lit(1))));
});

const insertRow = preparedInsert<Row>("definitions");

const updateRow = prepared((db, param: Params<Row & { former: number }>) => {
  return db
    .updateTable("definitions")
    .set({
      slug: param("slug"),
      shared: param("shared"),
      trusted: param("trusted"),
      version: param("version"),
      sealed: param("sealed"),
      updated_at: param("updated_at"),
      body: param("body"),
    })
    .where("id", "=", param("id"))
    .where("owner_id", "=", param("owner_id"))
    .where("version", "=", param("former"));
});

async function nextId(tx: Queries, kind: string): Promise<string> {
  const [counter] = (await countOne(tx, { kind })).rows;
  return counter ? String(counter.value) : newId();
}

/** Does a kind's `load`. */
export type LoadCode = (kind: string, body: Body) => Promise<unknown> | undefined;

async function toLoaded<B extends Body>(row: Row, load: LoadCode): Promise<Stored<B>> {
  const stored = toStored<B>(row);
  await load(row.kind, stored.body);
  return stored;
}

/** How definitions are looked up. */
export interface Lookup {
  find(kind: string, userId: string, ref: string): Promise<Stored | undefined>;
  all(kind: string, userId: string): Promise<Stored[]>;
}

const visible = (db: Database, kind: string, userId: string) =>
  db.read
    .selectFrom("definitions")
    .selectAll()
    .where("kind", "=", kind)
    .where((row) => row("owner_id", "=", userId).or("shared", "=", 1));

const MAX_LISTS = 50;
const READ_AT_ONCE = 100;

/** Oldest first, each under its id, version and owner. One that was deleted meanwhile is `undefined`. */
type Loaded = Map<string, Stored | undefined>;

/** Reads only the rows that have changed since `before`. The others keep their objects. */
async function loadAll(db: Database, kind: string, userId: string, load: LoadCode, before?: Loaded): Promise<Loaded> {
  const stamps = visible(db, kind, userId)
    .clearSelect()
    .select(sql`id || ' ' || version || ' ' || owner_id`.as("stamp"));
  const { listed } = await db.read
    .selectFrom(stamps.select("seq").as("stamps"))
    .select(sql<string | null>`string_agg(stamp, ',' order by seq)`.as("listed"))
    .executeTakeFirstOrThrow();
  const loaded: Loaded = new Map();
  const missing: string[] = [];
  for (const stamp of listed?.split(",") ?? []) {
    const known = before?.get(stamp);
    loaded.set(stamp, known);
    if (!known) missing.push(stamp);
  }
  for (let from = 0; from < missing.length; from += READ_AT_ONCE) {
    if (from) await nextTurn();
    const byId = new Map(missing.slice(from, from + READ_AT_ONCE).map((stamp) => [stamp.split(" ")[0] ?? "", stamp]));
    const rows = await db.read
      .selectFrom("definitions")
      .selectAll()
      .where("id", "in", [...byId.keys()])
      .execute();
    for (const row of rows)
      if (row.owner_id === userId || row.shared) loaded.set(byId.get(row.id) ?? "", await toLoaded(row, load));
  }
  return loaded;
}

function storedLookup(db: Database, load: LoadCode): Lookup {
  const last = new LRUCache<string, Loaded>({ max: MAX_LISTS });
  return {
    find: db.cached(async (kind: string, userId: string, ref: string) => {
      const of = db.read.selectFrom("definitions").selectAll().where("kind", "=", kind);
      const row =
        (await of.where("owner_id", "=", userId).where("slug", "=", ref).executeTakeFirst()) ??
        (await visible(db, kind, userId).where("id", "=", ref).executeTakeFirst()) ??
        (await of
          .where((row) => row("shared", "=", row.lit(1)))
          .where("slug", "=", ref)
          .executeTakeFirst());
      return row && toLoaded(row, load);
    }, 20_000),
    all: db.cached(async (kind: string, userId: string) => {
      const loaded = await loadAll(db, kind, userId, load, last.get(`${kind} ${userId}`));
      last.set(`${kind} ${userId}`, loaded);
      const all = [...loaded.values()].filter((stored) => stored !== undefined);
      const own = new Set(all.filter(({ ownerId }) => ownerId === userId).map(({ body }) => body.slug));
      return all.filter(({ ownerId, body }) => ownerId === userId || !own.has(body.slug));
    }, MAX_LISTS),
  };
}

/** Stored definitions of every kind. A user sees their own and what is shared; their own wins a slug. */
export class Definitions {
  constructor(
    private readonly db: Database,
    private readonly load: LoadCode = () => undefined,
    private readonly lookup = storedLookup(db, load),
  ) {}

  /** The same definitions, seen through another lookup, such as one that adds those that are about to be saved. */
  through(wrap: (stored: Lookup) => Lookup): Definitions {
    return new Definitions(this.db, this.load, wrap(this.lookup));
  }

  /** The same object until something changes, so that what is compiled from it can be kept beside it. Never mutate it. */
  find<B extends Body>(kind: Named<B>, userId: string, ref: Ref): Promise<Stored<B> | undefined> {
    return this.lookup.find(kind.name, userId, String(ref)) as Promise<Stored<B> | undefined>;
  }

  async get<B extends Body>(kind: Named<B>, userId: string, ref: Ref): Promise<Stored<B>> {
    const found = await this.find(kind, userId, ref);
    if (found) return found;
    throw notFound(
      kind.name,
      ref,
      because("definition_not_found", `Name it by slug or id; ${areaOf(kind.name)}.list shows them.`),
      await this.near(kind, userId, ref),
    );
  }

  /** For background work: whoever owns it, and past the cache. */
  async read<B extends Body>(kind: Named<B>, id: string): Promise<Stored<B> | undefined> {
    const ofKind = this.db.read.selectFrom("definitions").selectAll().where("kind", "=", kind.name);
    const row = await ofKind.where("id", "=", id).executeTakeFirst();
    return row && toLoaded<B>(row, this.load);
  }

  /** The slug that everyone knew it by, if it was ever shared. A later one is its owner's own affair. */
  async lastSharedSlug(kind: { name: string }, id: string): Promise<string | undefined> {
    const versions = await this.db.read
      .selectFrom("versions")
      .innerJoin("definitions", "definitions.id", "versions.subject_id")
      .select("versions.body")
      .where("subject_id", "=", id)
      .where("kind", "=", kind.name)
      .where(sql`versions.body`, "like", '%"shared":true%')
      .orderBy("versions.version", "desc")
      .limit(10)
      .execute();
    return versions.map(({ body }) => parseJson<Body>(body)).find(({ shared }) => shared)?.slug;
  }

  /** Slugs that `ref` may have meant, also when it is a title. */
  async near(kind: { name: string }, userId: string, ref: Ref): Promise<string[]> {
    const bodies = (await this.all(kind, userId)).map(({ body }) => body);
    const typed = String(ref).toLowerCase();
    const titled = bodies.filter((body) =>
      ["title", "name"].some((field) => String(valueAt(body, [field])).toLowerCase() === typed),
    );
    const slugs = (list: Body[]) => list.map(({ slug }) => slug);
    return titled.length ? slugs(titled).slice(0, 3) : nearest(typed, slugs(bodies));
  }

  /** Everything of a kind that the user can name by slug, oldest first. */
  all<B extends Body>(kind: Named<B>, userId: string): Promise<Stored<B>[]> {
    return this.lookup.all(kind.name, userId) as Promise<Stored<B>[]>;
  }

  list<B extends Body, Item>(
    kind: Named<B>,
    userId: string,
    paging: Paging,
    present: (stored: Stored<B>) => Promise<Item>,
  ): Promise<Page<Item>> {
    return page(visible(this.db, kind.name, userId), paging, async (row) => present(await toLoaded(row, this.load)));
  }

  /** The definitions of a kind that refer to `id`, whoever owns them. It loads no code, so a transaction can use it. */
  async referringTo<B extends Body>(db: Queries, kind: Named<B>, id: string): Promise<Stored<B>[]> {
    const referring = db.selectFrom("links").select("from_id").where("to_id", "=", id);
    const all = db.selectFrom("definitions").selectAll().where("id", "in", referring).where("kind", "=", kind.name);
    return (await all.orderBy("seq").execute()).map((row) => toStored<B>(row));
  }

  async refuseTakenSlug(tx: Queries, kind: string, ownerId: string, { slug, shared }: Body, id?: string) {
    const { rows } = await holdersOf(tx, { kind, slug, ownerId });
    const own = rows.find((row) => row.owner_id === ownerId);
    const common = rows.find((row) => row.shared);
    const taken = (cause: Cause) =>
      new PalancaError(
        "conflict",
        cause,
        `Choose another slug, or change the existing one with ${areaOf(kind)}.update.`,
      );
    if (own && own.id !== id)
      throw taken(
        because("slug_taken", `There is already ${withArticle(nounOf(kind))} with the slug "${slug}".`, { slug, kind }),
      );
    // A definition that is older than the built-in keeps its slug.
    if (common?.owner_id === BUILT_IN && !own)
      throw new PalancaError(
        "conflict",
        because("slug_reserved", `The slug "${slug}" is reserved for a built-in ${kind}.`, { slug, kind }),
        "Choose another slug.",
      );
    if (shared && common && common.id !== id)
      throw taken(because("shared_slug_taken", `Another shared ${kind} has the slug "${slug}".`, { kind, slug }));
  }

  /** Saves a checked body as a new definition, or as the next version of `existing`. Call it inside `db.change`. */
  async write<B extends Body>(
    tx: Queries,
    kind: Pick<Kind<B>, "name" | "secrets" | "secretNames" | "references">,
    body: B,
    author: Author,
    existing?: Stored<B>,
  ): Promise<Stored<B>> {
    // "Not shared" is stored in only one way, so that an explicit `shared: false` is no change.
    const text = toJson({ ...body, shared: body.shared || undefined });
    if (existing && text === toJson(existing.body)) return existing;
    const ownerId = existing?.ownerId ?? author.ownerId ?? author.userId;
    // One lock for the kind: Postgres has room for only some thousands, and an apply may write more than that.
    await this.db.backend.lock(tx, `definitions/${kind.name}`);
    await this.refuseTakenSlug(tx, kind.name, ownerId, body, existing?.id);
    const slots = kind.secrets;
    const sealed = sealedIn(body, slots);
    const row = {
      id: existing?.id ?? (await nextId(tx, kind.name)),
      owner_id: ownerId,
      created_at: existing?.createdAt ?? Date.now(),
      kind: kind.name,
      slug: body.slug,
      shared: body.shared ? 1 : 0,
      trusted: author.role === "admin" ? 1 : 0,
      version: (existing?.version ?? 0) + 1,
      sealed: sealed.length ? toJson(sealed) : null,
      updated_at: Date.now(),
      body: text,
    } as const;
    if (!existing) await insertRow(tx, row);
    else if (!(await updateRow(tx, { ...row, former: existing.version })).numAffectedRows)
      throw changedMeanwhile(kind.name);
    await saveVersion(tx, row.id, row.version, author.actorId, text);
    if (existing && isActingKind(kind.name)) await queueNotice(tx, ownerId, "change", `${row.id}/${row.version}`);
    await setLinks(tx, { id: row.id, ownerId, kind: kind.name, name: body.slug }, [
      ...kind.references(body).map(({ path }) => String(valueAt(body, path))),
      ...[...namedIn(body, slots), ...(kind.secretNames?.(body) ?? [])].map((name) => secretLink(ownerId, name)),
    ]);
    return toStored(row);
  }

  async remove(tx: Queries, kind: { name: string }, { id, body }: Stored, viewerId: string): Promise<void> {
    await refuseIfLinked(tx, id, `The ${nounOf(kind.name)} "${body.slug}"`, viewerId);
    await dropLinks(tx, id);
    await tx.deleteFrom("versions").where("subject_id", "=", id).execute();
    await tx.deleteFrom("definitions").where("id", "=", id).execute();
  }

  /** Gives built-ins their rows, so that they are found, listed and referred to like everything else. */
  async install(kind: { name: string }, builtIns: { id: number; body: Body }[]): Promise<void> {
    const now = Date.now();
    const common = {
      owner_id: BUILT_IN,
      kind: kind.name,
      shared: 1,
      trusted: 0,
      version: 1,
      created_at: now,
      updated_at: now,
    } as const;
    const rows = builtIns.map(({ id, body }) => ({ ...common, id: String(id), slug: body.slug, body: toJson(body) }));
    if (rows.length)
      await this.db.transact((tx) =>
        tx
          .insertInto("definitions")
          .values(rows)
          .onConflict((taken) => taken.doNothing())
          .execute(),
      );
  }
}

export function changedMeanwhile(kind: string): PalancaError {
  return new PalancaError(
    "conflict",
    because("stale_version", `The ${kind} has changed since it was read.`, { kind }),
    "Get it again, and apply your change to that version.",
  );
}
