import { serveTasks } from "../../../../base/async/workers.ts";
import { toJson } from "../../../../base/json/json.ts";
import { readJson } from "./json.ts";
import { splitText } from "./split.ts";

const tasks = serveTasks({
  /** The result is JSON in UTF-8, which the server can read a piece at a time. */
  readJson: (input: Parameters<typeof readJson>[0]) => Buffer.from(toJson(readJson(input))),
  splitText,
});
export type TextTasks = typeof tasks;
