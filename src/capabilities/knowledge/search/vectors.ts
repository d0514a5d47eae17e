import { setImmediate as nextTurn } from "node:timers/promises";
import { sql } from "kysely";
import { LRUCache } from "lru-cache";
import { Queues } from "../../../base/async/queues.ts";
import { inSlices, type Sliced } from "../../../base/async/slices.ts";
import { because } from "../../../base/errors/cause.ts";
import { PalancaError } from "../../../base/errors/errors.ts";
import type { Database } from "../../../platform/db/database.ts";
import type { KnowledgeState } from "../store.ts";
import { bestFirst, IS_CURRENT, PASSAGE, type Passage, type Scored } from "./passages.ts";

// Nearest neighbours with no vector index. The signs of every vector are kept in memory and scanned, and the vectors
// whose signs are nearest are then read and compared in full.

const CANDIDATES = 200;
const READ_AT_ONCE = 200;
const COMPARED_AT_ONCE = 50;
const MAX_CACHED_BYTES = 256 * 2 ** 20;

/** The signs of some vectors of one length, a bit for each dimension. */
interface Block {
  positions: number[];
  signs: Int32Array;
}

interface Signs {
  blocks: Block[];
  dimensions: number;
  /** The last position that has been read. */
  position: number;
}

const wordsFor = (dimensions: number) => Math.ceil(dimensions / 32);
const signed = (stored: Uint8Array) => new Int8Array(stored);

function signsOf(vectors: Int8Array[], dimensions: number): Int32Array {
  const words = wordsFor(dimensions);
  const signs = new Int32Array(vectors.length * words);
  vectors.forEach((vector, row) => {
    for (let at = 0; at < dimensions; at++)
      if ((vector[at] as number) > 0) (signs[row * words + (at >> 5)] as number) |= 1 << (at & 31);
  });
  return signs;
}

function bitsIn(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function sortByDistance({ positions, signs }: Block, wanted: Int32Array, byDistance: number[][]): void {
  for (let row = 0, at = 0; row < positions.length; row++) {
    let distance = 0;
    for (let word = 0; word < wanted.length; word++)
      distance += bitsIn((signs[at++] as number) ^ (wanted[word] as number));
    const alike = byDistance[distance] as number[];
    if (alike.length < CANDIDATES) alike.push(positions[row] as number);
  }
}

function* nearestPositions({ blocks, dimensions }: Signs, query: Int8Array): Sliced<number[]> {
  const wanted = signsOf([query], dimensions);
  const byDistance = Array.from({ length: dimensions + 1 }, (): number[] => []);
  for (const block of blocks) {
    sortByDistance(block, wanted, byDistance);
    yield;
  }
  const nearest: number[] = [];
  for (const alike of byDistance) if (nearest.length < CANDIDATES) nearest.push(...alike);
  return nearest.slice(0, CANDIDATES);
}

function cosine(a: Int8Array, b: Int8Array): number {
  let [product, ofA, ofB] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    const x = a[at] as number;
    const y = b[at] as number;
    product += x * y;
    ofA += x * x;
    ofB += y * y;
  }
  return product / (Math.sqrt(ofA * ofB) || 1);
}

function requireLength(vector: Int8Array, stored: number): void {
  if (vector.length === stored) return;
  throw new PalancaError(
    "provider_error",
    because(
      "embedding_size_changed",
      `The model now answers with ${vector.length} dimensions, and the documents were embedded with ${stored}.`,
      { dimensions: vector.length, stored },
    ),
    "The provider serves another model under this name. Give that model's own name in embeddings.name.",
  );
}

export class Vectors {
  readonly #reading = new Queues();
  readonly #cache = new LRUCache<string, Signs>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ blocks }) => blocks.reduce((sum, { signs }) => sum + signs.byteLength, 1),
    ttl: 60 * 60_000,
    ttlAutopurge: true,
  });

  constructor(private readonly db: Database) {}

  /** The chunks that are nearest in meaning, best first. */
  async search(state: KnowledgeState, model: string, query: Int8Array): Promise<Scored[]> {
    const signs = await this.#signs(state, model);
    if (!signs.blocks.length) return [];
    requireLength(query, signs.dimensions);
    const positions = await inSlices(nearestPositions(signs, query));
    const found: Scored[] = [];
    for (let from = 0; from < positions.length; from += COMPARED_AT_ONCE) {
      if (from) await nextTurn();
      // A text that is repeated, such as a footer, is one result.
      const { rows } = await sql<Passage & { vector: Uint8Array }>`
        select ${PASSAGE}, embedded.vector from knowledge_vectors embedded
        cross join knowledge_chunks chunk cross join knowledge_documents document
        where embedded.knowledge_id = ${state.knowledge_id}
          and embedded.position in (${sql.join(positions.slice(from, from + COMPARED_AT_ONCE))})
          and ${IS_CURRENT} and chunk.seq = (
            select chunk.seq from knowledge_chunks chunk cross join knowledge_documents document
            where chunk.hash = embedded.hash and chunk.knowledge_id = embedded.knowledge_id and ${IS_CURRENT} limit 1
          )`.execute(this.db.read);
      for (const { vector, ...passage } of rows) found.push({ score: cosine(query, signed(vector)), ...passage });
    }
    return found.filter(({ score }) => score > 0).sort(bestFirst);
  }

  /** Reads only the vectors that were added since the last search. */
  #signs({ knowledge_id, vector_sweeps, last_vector }: KnowledgeState, model: string): Promise<Signs> {
    const key = `${knowledge_id} ${vector_sweeps} ${model}`;
    return this.#reading.take(key, {}, async () => {
      const known = this.#cache.get(key, { updateAgeOnGet: true }) ?? { blocks: [], dimensions: 0, position: 0 };
      if (known.position >= last_vector) return known;
      const signs = { ...known, blocks: [...known.blocks] };
      while (signs.position < last_vector) {
        const rows = await this.db.read
          .selectFrom("knowledge_vectors")
          .select(["position", "model", "vector"])
          .where("knowledge_id", "=", knowledge_id)
          .where("position", ">", signs.position)
          .orderBy("position")
          .limit(READ_AT_ONCE)
          .execute();
        signs.position = rows.at(-1)?.position ?? last_vector;
        const own = rows.filter((row) => row.model === model);
        const vectors = own.map(({ vector }) => signed(vector));
        signs.dimensions ||= vectors[0]?.length ?? 0;
        for (const vector of vectors) requireLength(vector, signs.dimensions);
        if (own.length)
          signs.blocks.push({ positions: own.map((row) => row.position), signs: signsOf(vectors, signs.dimensions) });
        await nextTurn();
      }
      this.#cache.set(key, signs);
      return signs;
    });
  }
}
