import { z } from "zod";
import { UPDATE_POLICIES } from "../catalog/records.ts";

/**
 * - `new`, `update`, `unchanged`: how the source's copy compares with ours.
 * - `edited`: the source has not changed, but `upstream/` has.
 * - `removed`, `renamed`: the source no longer offers it under this id. Our copy stays.
 * - `collision`: something else has its id, so it is not imported.
 */
const STATUSES = ["new", "update", "unchanged", "edited", "removed", "renamed", "collision", "failed"] as const;

const paths = z.array(z.string());

const itemSchema = z.object({
  id: z.string(),
  status: z.enum(STATUSES),
  /** Whether this run wrote it to the catalog. */
  applied: z.boolean(),
  repository: z.string().optional(),
  path: z.string().optional(),
  detail: z.string().optional(),
  localRevision: z.string().optional(),
  availableRevision: z.string().optional(),
  changes: z.object({ added: paths, changed: paths, removed: paths }).optional(),
  /** Files of `overrides/` that hide one of the source's. */
  overrides: z.array(z.object({ path: z.string(), state: z.enum(["identical", "divergent"]) })).optional(),
  skipped: z.array(z.object({ path: z.string(), reason: z.string() })).optional(),
});
export type SyncItem = z.infer<typeof itemSchema>;

const linkSchema = z.object({
  repository: z.string(),
  /** `owned`: a source of its own declares it. `unlisted`: it is on the allow-list, but the page does not link it. */
  status: z.enum(["allowed", "not-allowed", "owned", "unlisted"]),
  owner: z.string().optional(),
});
/** A repository that a web catalogue links to, and what became of it. */
export type Link = z.infer<typeof linkSchema>;

export const sourceReportSchema = z.object({
  id: z.string(),
  type: z.string().optional(),
  address: z.string().optional(),
  update: z.enum(UPDATE_POLICIES).optional(),
  revision: z.string().optional(),
  /** Free of credentials. */
  errors: z.array(z.string()),
  warnings: z.array(z.string()),
  links: z.array(linkSchema).optional(),
  items: z.array(itemSchema),
});
export type SourceReport = z.infer<typeof sourceReportSchema>;

export interface SyncReport {
  schemaVersion: 1;
  checkedAt: string;
  apply: boolean;
  /** False when a source or a capability could not be read, or when one that was named could not be applied. */
  ok: boolean;
  sources: SourceReport[];
  /** Imports whose source is no longer declared. They stay, and are no longer updated. */
  orphans: string[];
}

/** Whether an item waits for the user. */
export function isPending({ status, applied }: SyncItem): boolean {
  return !applied && status !== "unchanged";
}
