// Writing, downloading and deleting a session's file, and what small calls wait meanwhile.
import { smallCalls } from "../support/beside.mjs";
import { check } from "../support/measure.mjs";
import { startPalanca } from "../support/processes.mjs";

export default async function files({ upstream, report }) {
  const server = await startPalanca();
  const { assistant, url } = server;
  const { headers } = assistant;
  const besideSmall = await smallCalls(server, upstream, report);
  const beside = async (what, job) => report(what, await besideSmall(job));
  for (const megabytes of [1, 10, 99]) {
    const bytes = megabytes * 2 ** 20;
    const body = new Blob([JSON.stringify({ session: "bench", path: "a.txt", text: "x".repeat(bytes) })], {
      type: "application/json",
    });
    let file;
    await beside(`write ${megabytes} MB`, async () => {
      file = await (await fetch(`${url}/api/v1/files.write`, { method: "POST", headers, body })).json();
      check(file.bytes === bytes, file);
    });
    const raw = new Blob([Buffer.alloc(bytes, "x")]);
    await beside(`upload ${megabytes} MB raw`, async () => {
      file = await (await fetch(`${url}/files?session=bench&path=a.txt`, { method: "PUT", headers, body: raw })).json();
      check(file.bytes === bytes, file);
    });
    await beside(`download ${megabytes} MB`, async () => {
      let size = 0;
      for await (const chunk of (await fetch(file.url, { headers })).body) size += chunk.length;
      check(size === bytes, size);
    });
    await beside(`delete ${megabytes} MB`, () => assistant.action("files.delete", { file: file.id }));
  }
}
