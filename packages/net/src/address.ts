import { lookup } from "node:dns/promises";
import { UserError } from "@librarian/base/errors";
import ipaddr from "ipaddr.js";

/** Name resolution and the rule for addresses. Tests put their own in place of the real ones. */
export interface Network {
  resolve(host: string): Promise<string[]>;
  allows(address: string): boolean;
}

export const publicNetwork: Network = {
  resolve: async (host) => (await lookup(host, { all: true })).map((found) => found.address),
  allows: isPublicAddress,
};

/** Whether an IP address is an ordinary one on the internet: not loopback, private, link-local or otherwise special. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv4) return parsed.range() === "unicast";
  // On an IPv6-only network, IPv4 sites are reached through this prefix.
  if (parsed.match(ipaddr.IPv6.parseCIDR("64:ff9b::/96")))
    return isPublicAddress(parsed.toByteArray().slice(12).join("."));
  return parsed.range() === "unicast" && parsed.match(ipaddr.IPv6.parseCIDR("2000::/3"));
}

/** The addresses of a URL's host, IPv4 first. One address that is not allowed refuses the host. */
export async function checkedAddresses(url: URL, network: Network): Promise<string[]> {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const refusal = new UserError(`${url.hostname} is not a public address. Only pages on the internet can be fetched.`);
  if (/(^|\.)localhost\.?$/.test(host)) throw refusal;
  const addresses = ipaddr.isValid(host) ? [host] : await network.resolve(host).catch(() => []);
  if (addresses.length === 0) {
    throw new UserError(`The host ${host} was not found. Check its spelling and the network.`, "not-found");
  }
  if (!addresses.every((address) => network.allows(address))) throw refusal;
  return addresses.toSorted((a, b) => Number(a.includes(":")) - Number(b.includes(":")));
}
