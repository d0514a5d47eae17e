import { hash } from "node:crypto";
import { z } from "zod";
import type { Call } from "../calls/call.ts";
import { PalancaError } from "../core/errors.ts";
import { toJson } from "../core/json.ts";
import { lazy } from "../core/lazy.ts";
import { validate } from "../core/validate.ts";
import type { Egress } from "../egress/egress.ts";
import type { Service } from "../sandbox/job.ts";
import { defineBuiltin } from "../tools/builtin/builtin.ts";
import { freeTool } from "../tools/free-tool.ts";
import { type HttpReply, httpQuestion, type Network, prepareRequest } from "../tools/python/http.ts";
import { type NestedCalls, NO_GRANT } from "./nested.ts";

type Recorded = HttpReply & { base64: string };
type Send = () => Promise<Recorded>;

const ONLY_READS = /^(GET|HEAD|OPTIONS)$/;
/** For a request that changes something and names no timeout: the skill's end waits for it. */
const CHANGE_MS = 120_000;

const sendRequest = defineBuiltin({
  hints: { readOnly: false, destructive: true, openWorld: true },
  repeatable: ({ method }) => method === "PUT" || method === "DELETE" || ONLY_READS.test(String(method)),
  slug: "palanca_send_request",
  title: "Send a request",
  description: "A skill's own request.",
  args: z.object({ method: z.string(), url: z.string(), body_sha256: z.string() }),
  prepare: (_, __, prepare: () => Send) => prepare(),
});

/** The same body with any multipart boundary, which libraries draw at random. */
function bodyHash(body: Buffer, headers: unknown): string {
  const boundary = /boundary=\\?"?([\w'()+,./:=?-]{8,70})/i.exec(toJson(headers))?.[1];
  return hash("sha256", boundary ? Buffer.from(body.toString("latin1").replaceAll(boundary, ""), "latin1") : body);
}

/** A reply with an error status is a failed call, so that a retry sends it again. */
function recorded({ value, bytes }: { value: HttpReply; bytes: Buffer }): Recorded {
  const output = { ...value, base64: bytes.toString("base64") };
  if (value.status < 400) return output;
  throw new PalancaError("upstream_error", `The reply is ${value.status}.`, "The skill has it.").withOutput(output);
}

/** A skill's own HTTP requests, as calls. */
export function sendRequests(call: Call, nested: NestedCalls, network: Network, egress: Egress): Service {
  return async (question, body, ended) => {
    const { method, url, headers, timeout_ms } = validate(httpQuestion, question);
    function prepare(given: typeof question, signal?: AbortSignal): Send {
      const send = prepareRequest(given, body, network, call.secrets, egress);
      return () => send(signal).then(recorded);
    }
    const wanted = (prepared: () => Send) => ({
      name: "request",
      args: { method, url, body_sha256: bodyHash(body, headers) },
      find: () => ({ tool: freeTool(sendRequest, prepared), grant: NO_GRANT }),
    });
    const readOnce = lazy(async () => prepare(question, ended)());
    const change = () => prepare({ ...question, timeout_ms: timeout_ms ?? CHANGE_MS }, call.scope.signal);
    const read = () => readOnce;
    const made = ONLY_READS.test(method) ? nested.read(wanted(read), readOnce) : nested.call(wanted(change));
    const { base64, ...value } = (await made.catch((error) => {
      if (error instanceof PalancaError && error.output) return error.output;
      throw error;
    })) as Recorded;
    return { value, bytes: Buffer.from(base64, "base64") };
  };
}
