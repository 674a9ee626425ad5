import type { Hono } from "hono";
import type { Access } from "./access.ts";
import { createApp } from "./app.ts";
import { type DreamRouteOptions, dreamRoutes } from "./dreams/index.ts";
import type { WebEnv } from "./guards.ts";
import { listen } from "./listen.ts";
import { McpEndpoint, type ServerFactory } from "./mcp/endpoint.ts";

export interface ServiceOptions extends DreamRouteOptions {
  access: Access;
  port: number;
  createServer: ServerFactory;
  /** Calls `notify` when the public tools change. Returns the way to stop. */
  watchTools(notify: () => void): () => void;
  /** The browser's routes, which come last. */
  routes: Hono<WebEnv>[];
  /** Called with each unexpected error. */
  report(error: unknown): void;
}

export interface WebService {
  url: string;
  /** Stops the scheduler and the listener. Workers end when the memory is closed. */
  close(): Promise<void>;
}

/** Listens, and starts the dream scheduler, which runs nowhere else. */
export function startService(options: ServiceOptions): WebService {
  const { access, port, dreams, routes, report } = options;
  const mcp = new McpEndpoint(options.createServer);
  const app = createApp({ access, report, routes: [mcp.routes, dreamRoutes(options), ...routes] });
  const { url, stop } = listen(app, access.host, port);
  const stopWatching = options.watchTools(() => mcp.toolsChanged());
  dreams.start();
  return {
    url,
    async close() {
      dreams.stop();
      stopWatching();
      await stop();
      await mcp.close();
    },
  };
}
