import { timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { UserError } from "@librarian/base/errors";

/** Who may reach the service. */
export interface Access {
  /** The address to listen on. */
  host: string;
  /** A person's credential: it signs a browser in, and does not open `/mcp`. Without it, the service only reads. */
  authToken?: string;
  /** An agent's credential: it opens `/mcp` and nothing else. */
  mcpToken?: string;
  /** Other names that the service answers to, as behind a reverse proxy. */
  allowedHosts?: string[];
}

/** Whether other machines can reach the service, in which case it needs both tokens. */
export function isExposed({ host, allowedHosts = [] }: Access): boolean {
  return ![host, ...allowedHosts].every(isLoopback);
}

/** Refuses settings that would leave the memory open to a network, or give an agent a person's rights. */
export function checkAccess(access: Access): void {
  const tokens = Object.entries({ AUTH_TOKEN: access.authToken, MCP_TOKEN: access.mcpToken });
  for (const [name, token] of tokens) {
    if (token && !/^[!-~]+$/.test(token)) {
      throw new UserError(`${name} travels in an HTTP header, so it can hold only ASCII characters and no spaces.`);
    }
  }
  if (access.authToken && access.authToken === access.mcpToken) {
    throw new UserError("AUTH_TOKEN and MCP_TOKEN are the same, so an agent could approve proposals. Change one.");
  }
  const missing = tokens.filter(([, token]) => !token).map(([name]) => name);
  if (isExposed(access) && missing.length > 0) {
    const cause = isLoopback(access.host) ? "LIBRARIAN_ALLOWED_HOSTS" : `HOST=${access.host}`;
    throw new UserError(
      `${cause} opens the memory to other machines, which needs both AUTH_TOKEN and MCP_TOKEN. Set ${missing.join(" and ")} (\`openssl rand -hex 32\` makes one), or remove that setting.`,
    );
  }
}

/** Whether a name in a `Host` header is ours. Any other may belong to a site that points its own name at us. */
export function isOwnHost(access: Access, name: string): boolean {
  if (isLoopback(name)) return true;
  if (!isExposed(access)) return false;
  const names = [access.host, hostname(), `${hostname()}.local`, ...(access.allowedHosts ?? [])];
  return isIP(unbracketed(name)) !== 0 || names.some((own) => own.toLowerCase() === name);
}

/** Whether an `Authorization` header carries the token. */
export function hasToken(header: string | undefined, token: string | undefined): boolean {
  const given = /^Bearer +(\S+)$/i.exec(header ?? "")?.[1];
  if (!given || !token) return false;
  return timingSafeEqual(Bun.CryptoHasher.hash("sha256", given), Bun.CryptoHasher.hash("sha256", token));
}

export function unbracketed(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

export function isLoopback(host: string): boolean {
  const name = unbracketed(host).toLowerCase();
  return name === "localhost" || name === "::1" || (isIP(name) === 4 && name.startsWith("127."));
}
