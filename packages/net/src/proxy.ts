import ipaddr from "ipaddr.js";
import type { Environment } from "./connection.ts";

/** Whether a URL names this machine, which a proxy elsewhere could not reach. */
export function isLoopback({ hostname }: URL): boolean {
  const host = hostname.replace(/^\[|\]$/g, "");
  return ipaddr.isValid(host) ? ipaddr.process(host).range() === "loopback" : /(^|\.)localhost\.?$/.test(host);
}

/**
 * Whether `NO_PROXY` lists a URL's host or a domain above it. `fetch` makes this choice itself, but cannot once the
 * name has been replaced by its address.
 */
export function isExemptFromProxy(url: URL, environment: Environment): boolean {
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const entries = (environment.no_proxy || environment.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  const domains = entries.map((entry) => entry.replace(/^\*?\./, "")).filter(Boolean);
  return domains.some((domain) =>
    [url.hostname, `${url.hostname}:${port}`].some((host) => `.${host}`.endsWith(`.${domain}`)),
  );
}
