import type { KnowledgeBase } from "@librarian/bundle";
import type { Dreams } from "@librarian/memory/dreams";
import { Hono } from "hono";
import type { WebEnv } from "../guards.ts";
import { decisionRoutes } from "./decisions.ts";
import { draftingRoutes } from "./drafting.ts";
import { readingRoutes } from "./reading.ts";

export interface DreamRouteOptions {
  kb: KnowledgeBase;
  dreams: Dreams;
  /** Who an approval or a rollback is attributed to: `human:<name>`. */
  person: string;
}

/** The proposal and export routes. `/dreams/status` and its like come first, or they would be taken for an id. */
export function dreamRoutes({ kb, dreams, person }: DreamRouteOptions): Hono<WebEnv> {
  return new Hono<WebEnv>()
    .route("/", draftingRoutes(kb, dreams))
    .route("/", readingRoutes(kb))
    .route("/", decisionRoutes(kb, dreams, person));
}
