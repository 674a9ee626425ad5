import type { Check } from "@librarian/base/check";
import type { Toolset } from "@librarian/mcp";
import type { WebEnv } from "@librarian/web";
import type { Hono } from "hono";
import type { App } from "./app.ts";

/** What one part of the product adds to the servers and to doctor. It loads before `tools/list`, so it imports lazily. */
export interface Feature {
  toolset?(app: App): Toolset;
  /** The API behind its view in the web UI. */
  routes?(app: App): Promise<Hono<WebEnv>>;
  /** For `librarian doctor`: read-only, and no agent is started. */
  checks?(app: App): Promise<Check[]>;
}
