// The three files that Librarian keeps beside a capability's content. None of them is ever served as content.
import { z } from "zod";
import { TASK_MODES } from "./task-modes.ts";

export const RECORD_FILES = ["SOURCE.json", "REVIEW.json", "ROUTING.json"];

export const UPDATE_POLICIES = ["manual", "review", "auto"] as const;
export type UpdatePolicy = (typeof UPDATE_POLICIES)[number];

const revision = z.object({ kind: z.string(), value: z.string() });

/** `SOURCE.json`: where an import came from. Most fields are optional, so that MCPIMP's records open too. */
export const provenanceSchema = z.object({
  schemaVersion: z.literal(1).optional(),
  type: z.string(),
  sourceId: z.string(),
  repository: z.string().optional(),
  path: z.string().optional(),
  ref: z.string().optional(),
  commit: z.string().optional(),
  url: z.string().optional(),
  revision: revision.optional(),
  contentHash: z.string(),
  license: z
    .object({
      spdxId: z.string().optional(),
      name: z.string().optional(),
      url: z.string().optional(),
      noticePath: z.string().optional(),
    })
    .optional(),
  skillKind: z.string().optional(),
  skillTraits: z.array(z.string()).optional(),
  skippedAssets: z
    .array(
      z.object({
        path: z.string(),
        bytes: z.number().default(0),
        reason: z.string().default("skipped"),
        url: z.string().optional(),
        sha: z.string().optional(),
      }),
    )
    .default([]),
  capability: z.string().optional(),
  namespace: z.string().optional(),
  slug: z.string().optional(),
  update: z.enum(UPDATE_POLICIES).optional(),
  lastSyncedAt: z.string().optional(),
  files: z
    .array(
      z.object({
        path: z.string(),
        bytes: z.number().optional(),
        binary: z.boolean().optional(),
        sha: z.string().optional(),
        sha256: z.string().optional(),
      }),
    )
    .default([]),
  discoverySource: z
    .object({ type: z.string(), url: z.string(), name: z.string().optional(), revision: z.unknown().optional() })
    .optional(),
});
export type Provenance = z.infer<typeof provenanceSchema>;

/** The licence of an import. Its `license` field wins over a notice, unless it only points at one or agrees with it. */
export function licenseOf(field: string | undefined, notice: Provenance["license"]): Provenance["license"] {
  const defers = !field || field === notice?.spdxId || (notice && /^(complete terms|see)\b/i.test(field));
  return defers ? notice : { spdxId: field, name: field };
}

export type SkippedAsset = Provenance["skippedAssets"][number];

/** `REVIEW.json`: the record that a person reviewed the content with this hash. */
export const attestationSchema = z.object({
  schemaVersion: z.literal(1),
  status: z.literal("reviewed"),
  reviewedContentHash: z.string().regex(/^sha256:[0-9a-f]{64}$/, "must be sha256: and 64 hex digits"),
  reviewedAt: z.string(),
  reviewedBy: z.string().trim().min(1),
});
export type Attestation = z.infer<typeof attestationSchema>;

/** `ROUTING.json`: the user's rules that tell `resolve` when a capability fits. */
export const routingSchema = z.object({
  schemaVersion: z.literal(1),
  role: z.enum(["orchestrator", "specialist", "generalist", "resource", "connector"]),
  taskModes: z.array(z.enum(TASK_MODES)).default([]),
  useWhen: z.array(z.string()).default([]),
  avoidWhen: z.array(z.string()).default([]),
  conflictsWith: z.array(z.string()).default([]),
  complements: z.array(z.string()).default([]),
});
export type Routing = z.infer<typeof routingSchema>;
