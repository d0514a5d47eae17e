import { isIP } from "node:net";
import { getProxyForUrl } from "proxy-from-env";
import { Agent, buildConnector, type Dispatcher, Pool, ProxyAgent } from "undici";
import { isLoopbackName } from "../../base/text/hosts.ts";
import { inRange, isLoopback } from "./addresses.ts";
import { bareHost, type Guard } from "./guard.ts";
import { guardedLookup } from "./lookup.ts";

/** Each request has one timer of its own for all its phases. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };
/** Node gives each of a host's addresses 250 ms, which is less than a round trip across the world. */
const CONNECTING = { timeout: 10_000, autoSelectFamilyAttemptTimeout: 1000 };

function guardedAgent(guard: Guard, trusted: boolean): Agent {
  return new Agent({
    ...NO_TIMEOUTS,
    factory(origin, options) {
      const url = new URL(origin);
      const connect = buildConnector({ ...CONNECTING, lookup: guardedLookup(guard, url, trusted) });
      // A socket skips `lookup` for an IP literal, so that is checked here.
      const checkLiteral: buildConnector.connector = (target, done) => {
        guard.addresses(url, trusted).then(
          () => connect(target, done),
          (error) => done(error, null),
        );
      };
      return new Pool(origin, { ...options, connect: isIP(bareHost(url)) ? checkLiteral : connect });
    },
  });
}

/** The proxy for a URL, or "". As curl does, it takes a NO_PROXY entry to cover subdomains, or a range of addresses. */
function proxyFor(url: URL): string {
  const proxy = isLoopbackName(url) ? "" : getProxyForUrl(url.origin);
  if (!proxy) return "";
  const host = bareHost(url);
  const exempt = (process.env.no_proxy || process.env.NO_PROXY || "").toLowerCase().split(/[,\s]+/);
  const covers = (entry: string) => (isIP(host) ? entry === host || inRange(entry, host) : host.endsWith(`.${entry}`));
  return exempt.some((entry) => entry && covers(entry)) ? "" : proxy;
}

/** Chooses the connections for a URL. Trusted and run-time URLs never share one. */
export class Routes {
  readonly #trusted: Agent;
  readonly #runTime: Agent;
  readonly #proxies = new Map<string, ProxyAgent>();

  constructor(private readonly guard: Guard) {
    this.#trusted = guardedAgent(guard, true);
    this.#runTime = guardedAgent(guard, false);
  }

  to(url: URL, trusted: boolean): Dispatcher | Promise<Dispatcher> {
    const direct = trusted ? this.#trusted : this.#runTime;
    const proxy = proxyFor(url);
    return proxy ? this.#through(proxy, url, trusted).then((agent) => agent ?? direct) : direct;
  }

  /** Returns nothing for a name that resolves to this machine, which the proxy would take to mean its own. */
  async #through(proxy: string, url: URL, trusted: boolean): Promise<Dispatcher | undefined> {
    const found = await this.guard.addresses(url, trusted, "all").catch((error) => {
      // Behind a proxy, a name that an admin typed may be known to the proxy alone.
      if (!trusted || error.syscall !== "getaddrinfo") throw error;
    });
    if (found?.some(({ address }) => isLoopback(address))) return undefined;
    // Proxies commonly allow a tunnel only to port 443, so plain HTTP is handed over as a request.
    const agent = this.#proxies.get(proxy) ?? new ProxyAgent({ uri: proxy, proxyTunnel: false, ...NO_TIMEOUTS });
    this.#proxies.set(proxy, agent);
    return agent;
  }

  async close(): Promise<void> {
    await Promise.all([this.#trusted, this.#runTime, ...this.#proxies.values()].map((agent) => agent.destroy()));
  }
}
