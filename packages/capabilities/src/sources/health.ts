import { join } from "node:path";
import { z } from "zod";
import type { Capability } from "../catalog/capability.ts";
import { readState, writeJson } from "../catalog/json-file.ts";
import type { UpdatePolicy } from "../catalog/records.ts";
import type { CapabilityOptions } from "../options.ts";
import { isPending, type SyncItem, type SyncReport, sourceReportSchema } from "./report.ts";
import { addressOf, readSources } from "./source.ts";

const healthSchema = z.object({
  schemaVersion: z.literal(1),
  sources: z.array(sourceReportSchema.extend({ checkedAt: z.string() })),
});

/** A declared source, with what its last check found. */
export interface SourceHealth {
  id: string;
  type?: string;
  address?: string;
  update?: UpdatePolicy;
  status: "unchecked" | "current" | "pending" | "error";
  /** How many of the catalog's capabilities came from it. */
  capabilities: number;
  lastCheckedAt?: string;
  lastSyncedAt?: string;
  localRevisions: string[];
  availableRevision?: string;
  errors: string[];
  pending: SyncItem[];
}

const healthFile = ({ home }: CapabilityOptions) => join(home, "logs", "source-health.json");

/** What the last check of each source found. */
export function lastChecks(options: CapabilityOptions): z.infer<typeof healthSchema>["sources"] {
  return readState(healthFile(options), healthSchema)?.sources ?? [];
}

/** Merges a report into the health file. Sources that it did not check keep their last state. */
export function recordHealth(options: CapabilityOptions, { sources, checkedAt }: SyncReport): void {
  const known = new Map(lastChecks(options).map((source) => [source.id, source]));
  for (const source of sources) {
    const last = known.get(source.id);
    const unread = source.errors.length > 0 && source.items.length === 0;
    const items = unread ? (last?.items ?? []) : source.items.filter(isPending);
    known.set(source.id, { ...source, revision: source.revision ?? last?.revision, items, checkedAt });
  }
  writeJson(healthFile(options), { schemaVersion: 1, sources: [...known.values()] });
}

/** The state of every declared source. It reads files only. */
export function sourceHealth(options: CapabilityOptions, capabilities: Capability[]): SourceHealth[] {
  const checks = lastChecks(options);
  const { sources, broken } = readSources(options.root);
  const row = (id: string, definitionError?: string): SourceHealth => {
    const check = checks.find((source) => source.id === id);
    const records = capabilities.flatMap(({ provenance }) => (provenance?.sourceId === id ? [provenance] : []));
    const errors = definitionError ? [definitionError] : (check?.errors ?? []);
    const pending = check?.items ?? [];
    const checked = pending.length > 0 ? "pending" : "current";
    return {
      id,
      status: errors.length > 0 ? "error" : check ? checked : "unchecked",
      capabilities: records.length,
      lastCheckedAt: check?.checkedAt,
      lastSyncedAt:
        records
          .map(({ lastSyncedAt }) => lastSyncedAt ?? "")
          .sort()
          .at(-1) || undefined,
      localRevisions: [...new Set(records.flatMap(({ revision }) => revision?.value ?? []))],
      availableRevision: check?.revision,
      errors,
      pending,
    };
  };
  return [
    ...sources.map((source) => ({
      ...row(source.id),
      type: source.type,
      address: addressOf(source),
      update: source.update,
    })),
    ...broken.map(({ id, error }) => row(id, error)),
  ];
}
