import { Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, Scalar, visit } from "yaml";
import { messageOf } from "../../core/errors.ts";

/** Text that a block scalar holds exactly, and that no editor changes by trimming lines. */
const fitsBlock = (text: string) =>
  /^\S.*\n/.test(text) && !/[^\P{Cc}\n\t]|[\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]|[ \t]$|\n\n(?![\s\S])/mu.test(text);
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** YAML that readers of 1.1 and 1.2 alike take for this very value. */
export function toYaml(value: unknown): string {
  const document = new Document(value, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(key, node) {
      if (typeof node.value !== "string") return;
      if (key !== "key" && fitsBlock(node.value)) node.type = Scalar.BLOCK_LITERAL;
      else if (/[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]|^\s|\s$|^(<<|=)$/u.test(node.value))
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export interface Problem {
  line: number;
  message: string;
  hint?: string;
}

/** One value of a file. */
export interface Located {
  value: unknown;
  /** The line of the field at a dotted path, or of the nearest thing around it. `inner` is a line of its text. */
  lineOf(path: string, inner?: number): number;
}

function locate(document: Document, root: unknown, lines: LineCounter): Located["lineOf"] {
  const lineAt = (node: unknown) => lines.linePos((isNode(node) && node.range?.[0]) || 0).line;
  return (path, inner) => {
    let [node, rest, line] = [root, `${path}.`, lineAt(root)];
    for (;;) {
      if (isAlias(node)) node = node.resolve(document);
      const children = isMap(node)
        ? node.items.map(({ key, value }) => ({ name: String(key), at: key, value }))
        : (isSeq(node) ? node.items : []).map((value, index) => ({ name: String(index), at: value, value }));
      const child = children.find(({ name }) => rest.startsWith(`${name}.`));
      if (!child) return inner && isScalar(node) && node.type === Scalar.BLOCK_LITERAL ? lineAt(node) + inner : line;
      [node, rest, line] = [child.value, rest.slice(child.name.length + 1), lineAt(child.at)];
    }
  };
}

/** Keeps long integers whole, and as text what only looks like a number: a postcode such as 01234, or `.inf`. */
function settleNumber(node: Scalar): void {
  const { value, source = "" } = node;
  if (typeof value !== "bigint" && typeof value !== "number") return;
  if (/^(\+|-?0\d)/.test(source) || (typeof value === "number" && !Number.isFinite(value))) node.value = source;
  else if (Number.isSafeInteger(Number(value))) node.value = Number(value);
}

const HINTS: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: 'Put text that has ": " in it in quotes, and check the indentation.',
  DUPLICATE_KEY: "Keep one of them. A line of --- starts the next definition.",
  TAB_AS_INDENT: "Indent with spaces.",
  TAG_RESOLVE_FAILED: "Put text that starts with ! in quotes.",
};

/** Reads YAML, and so JSON too. Each document is a value, and so is each item of a document that is a list. */
export function fromYaml(text: string): { values: Located[]; problems: Problem[] } {
  const lines = new LineCounter();
  const options = { lineCounter: lines, schema: "core", merge: true, intAsBigInt: true, prettyErrors: false };
  const values: Located[] = [];
  const problems: Problem[] = [];
  const complain = (offset: number | undefined, message: string, hint?: string) =>
    problems.push({ line: lines.linePos(offset ?? 0).line, message, hint });
  for (const document of parseAllDocuments(text, { ...options, resolveKnownTags: false })) {
    const known = problems.length;
    // What follows a syntax error is mostly its echo.
    const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (error) {
      complain(error.pos[0], `not valid YAML: ${error.message}`, HINTS[error.code]);
      continue;
    }
    visit(document, {
      Scalar: (_, node) => settleNumber(node),
      Alias(_, node) {
        if (!node.resolve(document))
          complain(node.range?.[0], "this alias has no anchor", "Put text that starts with * in quotes.");
      },
      Pair(_, { key }) {
        if (isMap(key) || isSeq(key))
          complain(key.range?.[0], "a field's name must be text", 'Put a template in quotes: "{{ item }}".');
      },
    });
    const { contents } = document;
    if (problems.length > known || !contents) continue;
    for (const node of isSeq(contents) ? contents.items : [contents]) {
      try {
        const value = node.toJS(document, { maxAliasCount: 10_000 });
        if (value !== null) values.push({ value, lineOf: locate(document, node, lines) });
      } catch (error) {
        complain(node.range[0], `not valid YAML: ${messageOf(error)}`);
      }
    }
  }
  return { values, problems };
}
