import type { Migration } from "./columns.ts";

export const channelConversations: Migration = async (db) => {
  await db.schema
    .createIndex("conversations_channel")
    .on("conversations")
    .columns(["owner_id", "channel_id", "last_seq"])
    .execute();
};
