import { PalancaError } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import { pause } from "../core/retry.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { type Files, type FileView, filePath } from "../sessions/files.ts";
import { mediaTypeFor } from "../sessions/media-types.ts";
import type { Session } from "../sessions/sessions.ts";
import { scrubbed } from "../sessions/upload.ts";
import { covers, type Grant } from "./grant.ts";
import type { Journal } from "./journal.ts";
import type { Tool } from "./tool.ts";

/** Who is calling and within what: the same for every call of one request or one step. */
export interface Scope {
  userId: string;
  tokenId: string | null;
  description: string | null;
  session: Session | null;
  /** By path: files of the session that the calling skill has written, and that are not stored yet. */
  drafts?: ReadonlyMap<string, Buffer>;
  context: JsonObject;
  runId: string | null;
  agentId: string | null;
  /** The outermost call, when this one is made by another. */
  rootId: string | null;
  depth: number;
  /** Takes "5" for 5 and JSON text for an object, as models and some clients write them. */
  lenient: boolean;
  journal: Journal;
  /** Aborted when the work is cancelled or out of time. */
  signal?: AbortSignal;
}

export interface CallRequest {
  id: string;
  tool: Tool;
  args: JsonObject;
  grant: Grant;
  scope: Scope;
  /** Where in its run or parent call it is made. */
  place?: string;
  /** It may have been made before, so its record is looked for first. */
  replay?: boolean;
  /** A call that failed in an earlier attempt of its step is made anew. */
  attempt?: number;
}

/** Setting a skill aside and replaying it costs more than holding it through a wait this short. */
const LONGEST_NESTED_WAIT_MS = 30_000;

/** One call under way, as its tool sees it. */
export class Call {
  /** When it was first charged and started, also after a restart. */
  startedAt = 0;
  /** Reported beside the output, and scrubbed like it: `logs`, `files`. */
  readonly extras: JsonObject = {};

  constructor(
    readonly id: string,
    readonly request: CallRequest,
    readonly secrets: Secrets,
    /** It has been started before and is being gone through again. */
    readonly resumed: boolean,
    private readonly stores: { files: Files },
  ) {}

  get scope(): Scope {
    return this.request.scope;
  }

  /** For `Outbound.checkRedirect`: an allow list covers redirects too. */
  checkRedirect(url: URL): void {
    if (covers(this.request.grant, url)) return;
    throw new PalancaError(
      "denied",
      `The request was redirected to ${url.host}, which is not on the allow list.`,
      `Call ${url.origin}${url.pathname} directly, so that a person can approve it.`,
    );
  }

  /** Waits. In a run the wait is stored: this throws `Suspended`, and the tool is performed again when it is over. */
  async sleepUntil(at: number): Promise<void> {
    const { depth, journal, signal } = this.scope;
    while (depth > 0 && at > Date.now() && at - Date.now() <= LONGEST_NESTED_WAIT_MS)
      await pause(at - Date.now(), signal);
    await journal.sleepUntil(at);
  }

  /** Stores bytes, scrubbed, in the call's session if it has one. */
  async saveFile(path: string, content: Buffer, mediaType?: string): Promise<FileView> {
    const { files } = this.stores;
    const { userId, tokenId, session } = this.scope;
    const file = { ownerId: userId, tokenId, session, path: this.secrets.scrubText(path), mediaType };
    return files.present(await files.write(file, scrubbed(content, this.secrets)));
  }

  /** A file of the call's session, by path or id. */
  async readFile(ref: string): Promise<{ name: string; mediaType: string; content: Buffer }> {
    const { files } = this.stores;
    const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
    const draft = this.scope.drafts?.get(filePath.safeParse(ref).data ?? "");
    if (draft) return { name: nameOf(ref), mediaType: mediaTypeFor(ref), content: draft };
    const file = await files.named(this.scope, ref);
    return { name: nameOf(file.path), mediaType: file.media_type, content: await files.read(file) };
  }
}
