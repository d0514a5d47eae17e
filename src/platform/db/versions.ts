import { because } from "../../base/errors/cause.ts";
import { notFound } from "../../base/errors/errors.ts";
import { parseJson } from "../../base/json/json.ts";
import { preparedInsert } from "./rows.ts";
import type { DbTables, Queries } from "./tables.ts";

const insertVersion = preparedInsert("versions");

/** The token that asked for something, or null for a person, and its reason. */
export type Asked = Pick<DbTables["versions"], "token_id" | "description"> & {
  /** The user who asked, where someone else may save it: by adopting their proposal. */
  author_id?: string | null;
};

export async function saveVersion(
  tx: Queries,
  subjectId: string,
  version: number,
  authorId: string,
  body: string,
  { token_id, description, author_id }: Asked = { token_id: null, description: null },
) {
  await insertVersion(tx, {
    subject_id: subjectId,
    version,
    author_id: author_id ?? authorId,
    created_at: Date.now(),
    body,
    token_id,
    description,
  });
}

/** A version, and those since the accepted one on which it builds, oldest first, with who wrote each. */
export async function versionsToAccept(db: Queries, subjectId: string, version: number, accepted: number | null) {
  const rows = await db
    .selectFrom("versions")
    .leftJoin("users", "users.id", "author_id")
    .leftJoin("tokens", "tokens.id", "token_id")
    .select(["version", "author_id", "email", "token_id", "tokens.owner_id as token_owner_id"])
    .select(["versions.description", "versions.created_at", "dismissed_at"])
    .where("subject_id", "=", subjectId)
    .where("version", ">", Math.min(accepted ?? 0, version - 1))
    .where("version", "<=", version)
    .orderBy("version")
    .execute();
  return rows.at(-1)?.dismissed_at ? rows : rows.filter(({ dismissed_at }) => !dismissed_at);
}

export async function readVersion<Body>(db: Queries, subjectId: string, version: number): Promise<Body> {
  const row = await db
    .selectFrom("versions")
    .select("body")
    .where("subject_id", "=", subjectId)
    .where("version", "=", version)
    .executeTakeFirst();
  if (!row)
    throw notFound("version", version, because("version_not_found", "The versions action lists the ones that exist."));
  return parseJson(row.body);
}
