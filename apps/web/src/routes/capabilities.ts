import {
  type Capabilities,
  type Capability,
  type CapabilitySummary,
  changesSinceReview,
  type FileChange,
  fileOf,
  hashOnDisk,
  summaryOf,
  textOf,
} from "@librarian/capabilities";
import { type CatalogDigests, digestsOf } from "@librarian/capabilities/reading";
import { type SourceHealth, sourceHealth } from "@librarian/capabilities/sources";
import { Hono } from "hono";
import * as z from "zod";
import { checked } from "../body.ts";
import { needsSignIn, type WebEnv } from "../guards.ts";
import { sourceRoutes } from "./sources.ts";

export type { CapabilitySummary, FileChange, UpstreamStatus } from "@librarian/capabilities";
export type { SourceHealth };

export interface CatalogOverview {
  root: string;
  capabilities: CapabilitySummary[];
  sources: SourceHealth[];
}

export interface CapabilityDetail
  extends CapabilitySummary,
    Pick<Capability, "folder" | "provenance" | "attestation" | "routing" | "problems"> {
  paths: { path: string; bytes: number; layer: string }[];
  /** What a review would attest. A local capability has none. */
  hash?: string;
}

export interface CapabilityText {
  /** Absent for a binary file. */
  text?: string;
}

export type CapabilityHit = Awaited<ReturnType<Capabilities["hits"]>>[number];

export interface SinceReview {
  /** Absent when no copy of the reviewed files was kept. */
  changes?: FileChange[];
}

/** The Capabilities view's routes. None attests a review: that is for the command line. */
export function capabilityRoutes(open: () => Promise<Capabilities>): Hono<WebEnv> {
  return new Hono<WebEnv>()
    .get("/health/catalog", async (c) => {
      const { catalog } = await open();
      return c.json<CatalogDigests>({ kind: "folder", digests: digestsOf(catalog.allForAgents({ fresh: true })) });
    })
    .get("/api/capabilities", async (c) => {
      const { catalog, options } = await open();
      const all = catalog.all();
      const sources = sourceHealth(options, all);
      return c.json<CatalogOverview>({ root: catalog.root, capabilities: all.map(summaryOf), sources });
    })
    .get("/api/capabilities/upstreams", needsSignIn, async (c) => {
      const { upstreams } = await open();
      return c.json(await upstreams.status({ waitMs: 500 }));
    })
    .get("/api/capabilities/item", async (c) => {
      const { id } = checked(c.req.query(), z.object({ id: z.string() }));
      const { catalog } = await open();
      const capability = catalog.get(id);
      const { folder, provenance, attestation, routing, problems, files, review } = capability;
      return c.json<CapabilityDetail>({
        ...summaryOf(capability),
        folder,
        provenance,
        attestation,
        routing,
        problems,
        paths: files.map(({ path, bytes, layer }) => ({ path, bytes, layer })),
        hash: review === "local" ? undefined : hashOnDisk(capability),
      });
    })
    .get("/api/capabilities/search", async (c) => {
      const { q } = checked(c.req.query(), z.object({ q: z.string() }));
      const capabilities = await open();
      return c.json(await capabilities.hits(q));
    })
    .get("/api/capabilities/since-review", async (c) => {
      const { id } = checked(c.req.query(), z.object({ id: z.string() }));
      const { catalog } = await open();
      return c.json<SinceReview>({ changes: changesSinceReview(catalog.get(id)) });
    })
    .route("/api/capabilities", sourceRoutes(open))
    .get("/api/capabilities/file", async (c) => {
      const { id, path } = checked(c.req.query(), z.object({ id: z.string(), path: z.string() }));
      const { catalog } = await open();
      const file = fileOf(catalog.get(id), path);
      return c.json<CapabilityText>({ text: textOf(file) });
    });
}
