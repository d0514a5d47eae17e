// Compiled in a project that has installed nothing but the package. It is never run.
import { ApiError, type Call, createClient, type InputOf, type ItemOf, type OutputOf } from "palanca/client";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
const exactly =
  <Wanted>() =>
  <Given>(_: Given, ..._unless: Same<Wanted, Given> extends true ? [] : [never]) => {};

const client = createClient({ url: "http://127.0.0.1:7420", token: "" });

const call = await client.tools.call({ tool: "deals", args: { id: 2n ** 63n } }, { signal: AbortSignal.timeout(1) });
exactly<"succeeded" | "failed" | "running" | "awaiting_approval">()(call.status);
exactly<unknown>()(call.output);
exactly<Call>()(await client.wait(call));
exactly<string | null>()((await client.wait(await client.workflows.trigger({ automation: "" }))).finished_at);
exactly<OutputOf<"credits.get">>()(await client.credits.get());
exactly<number>()((await client.upload({ session: "s", path: "a", content: new Blob([]) })).bytes);
for await (const run of client.each("runs.list", { status: "failed" })) exactly<ItemOf<"runs.list">>()(run);
for await (const event of client.stream({ agent: "a", message: "m" }))
  if (event.type === "text") exactly<string>()(event.delta);

const scopes = ["read", "run"] as const;
export const token: InputOf<"tokens.create"> = { name: "CI", scopes };

// @ts-expect-error: no such action
client.tools.cal({ tool: "deals" });
// @ts-expect-error: the tool is required
client.tools.call({});
// @ts-expect-error: so the input is
client.tools.call();
// @ts-expect-error: no such field
client.tools.call({ tool: "deals", wait: 1 });
// @ts-expect-error: an update is typed too
client.tools.update({ tool: "deals", method: "FETCH" });
// @ts-expect-error: not a list
client.each("tools.get", { tool: "deals" });
// @ts-expect-error: no such code
new ApiError({ code: "not_fond", message: "" });
