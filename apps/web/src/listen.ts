import { isIP } from "node:net";
import { codeOf, messageOf, UserError } from "@librarian/base/errors";
import { Hono } from "hono";
import { unbracketed } from "./access.ts";
import type { WebEnv } from "./guards.ts";

/** How long requests under way may take to finish once the service is told to stop. */
const GRACE_MS = 1000;

export interface Listener {
  /** Where a browser on this machine finds the service, with no trailing slash. */
  url: string;
  /** Takes no more requests, lets those under way finish, then cuts the streams that are left. */
  stop(): Promise<void>;
}

/** Serves an app. Port 0 takes any free one. */
export function listen(app: Hono<WebEnv>, host: string, port: number): Listener {
  let server: Bun.Server<undefined>;
  try {
    server = Bun.serve({
      hostname: hostnameOf(host),
      port,
      fetch: (request) => app.fetch(request),
      development: false,
      // A dream or an event stream is silent for minutes, and the app caps bodies route by route.
      idleTimeout: 0,
      maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    });
  } catch (error) {
    throw toUserError(error, host, port);
  }
  return {
    url: localUrl(host, server.port ?? port),
    async stop() {
      const cut = setTimeout(() => server.stop(true), GRACE_MS);
      await server.stop();
      clearTimeout(cut);
    },
  };
}

/** Opens a port and closes it again. Throws the error with which the service would fail to start. */
export function checkPort(host: string, port: number): Promise<void> {
  return listen(new Hono<WebEnv>(), host, port).stop();
}

/** Where this machine finds a service that listens on `host`, with no trailing slash. */
export function localUrl(host: string, port: number): string {
  const hostname = hostnameOf(host);
  const reachable = { "0.0.0.0": "127.0.0.1", "::": "::1" }[hostname] ?? hostname;
  return `http://${isIP(reachable) === 6 ? `[${reachable}]` : reachable}:${port}`;
}

function hostnameOf(host: string): string {
  return host === "localhost" ? "127.0.0.1" : unbracketed(host);
}

function toUserError(error: unknown, host: string, port: number): UserError {
  if (codeOf(error) === "EADDRINUSE") {
    return new UserError(
      `Port ${port} on ${host} is in use, perhaps by another Librarian. Stop that program, or set PORT to a free port.`,
      "conflict",
    );
  }
  return new UserError(`Port ${port} on ${host} cannot be opened (${messageOf(error)}). Check HOST and PORT.`);
}
