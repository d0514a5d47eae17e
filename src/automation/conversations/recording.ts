import type { WorkingChannel } from "../../capabilities/channels/channels.ts";
import type { Queries } from "../../platform/db/tables.ts";
import type { Attempt, StepParts } from "../steps/step-type.ts";
import { Update } from "./update.ts";

/** What a step that works on one conversation has at hand. */
export interface InConversation {
  attempt: Attempt;
  parts: StepParts;
  channel: WorkingChannel;
  conversationId: string;
}

type Change<T> = (update: Update, tx: Queries) => Promise<T>;

/** The work of a change, and the function that announces it and gives its result once it is on disk. */
function changeOf<T>({ parts, channel, conversationId }: InConversation, change: Change<T>) {
  let done: { update: Update; result: T } | undefined;
  async function work(tx: Queries) {
    const update = await Update.lock(tx, parts.db, conversationId, channel);
    done = update && { result: await change(update, tx), update: await update.save() };
    return true;
  }
  function announce() {
    done?.update.announce();
    return done?.result;
  }
  return { work, announce };
}

/** Changes the conversation through the run's journal, and resolves once that is on disk. It does nothing if that is gone. */
export async function record<T>(within: InConversation, change: Change<T>): Promise<T | undefined> {
  const { work, announce } = changeOf(within, change);
  await within.attempt.scope.journal.begin(0, work);
  return announce();
}

/** As `record`, for a run's last change, which shares a commit with its end. */
export function recordLast(within: InConversation, change: Change<unknown>): void {
  const { journal } = within.attempt.scope;
  const { work, announce } = changeOf(within, change);
  journal.record(work);
  // If the write fails, the run is abandoned, and whoever takes it over makes the change.
  journal.confirm().then(announce, () => {});
}
