import type { LookupFunction } from "node:net";
import type { Guard } from "./guard.ts";

/** A `lookup` for a socket: it gets only addresses that passed the guard, so a second DNS answer cannot differ. */
export function guardedLookup(guard: Guard, url: URL, trusted: boolean): LookupFunction {
  return (_hostname, options, done) => {
    guard.addresses(url, trusted).then(
      (found) => (options.all ? done(null, found) : done(null, found[0]?.address ?? "", found[0]?.family)),
      (error) => done(error, ""),
    );
  };
}
