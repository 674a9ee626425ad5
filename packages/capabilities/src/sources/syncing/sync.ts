import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { lock } from "@librarian/base/lock";
import { clip } from "@librarian/base/text";
import { type CapabilityOptions, cacheFolder } from "../../options.ts";
import { recordHealth } from "../health.ts";
import type { SourceReport, SyncItem, SyncReport } from "../report.ts";
import { readSources } from "../source.ts";
import { readIdOwners } from "./compare.ts";
import { removeCopiedCredentials } from "./copied-credentials.ts";
import { isNameOf, type SyncRun } from "./sync-run.ts";
import { syncSource } from "./sync-source.ts";

export interface SyncRequest {
  /** Without it, nothing in the catalog is written. */
  apply?: boolean;
  /** Source ids, capability ids or `<namespace>/<slug>`. Naming one accepts it, whatever its update policy. */
  targets?: string[];
  /** Checks only these sources. Unlike `targets`, it accepts nothing beyond their policies. */
  only?: string[];
  /** Called with each capability's folder in the catalog and the source's version of it, before anything is written. */
  onCompared?: SyncRun["onCompared"];
  /** Called as each source's check begins. */
  onSource?: (id: string) => void;
}

/** Compares the catalog with its sources and, if asked, imports what the policies allow. It deletes no capability. */
export async function syncSources(options: CapabilityOptions, request: SyncRequest = {}): Promise<SyncReport> {
  const release = await lock(join(cacheFolder(options), "sync.lock"));
  return syncAll(options, request).finally(release);
}

async function syncAll(options: CapabilityOptions, request: SyncRequest): Promise<SyncReport> {
  const { apply = false, targets = [], onCompared } = request;
  const { sources: declared, broken } = readSources(options.root);
  const sourceIds = [...declared, ...broken].map(({ id }) => id);
  const owners = readIdOwners(options.root);
  if (apply) owners.forEach(removeCopiedCredentials);
  const matched = new Set(targets.filter((target) => sourceIds.includes(target)));
  const run: SyncRun = { options, apply, targets, declared, sourceIds, owners, matched, onCompared };

  const sources: SourceReport[] = [];
  const toCheck = request.only ?? sourcesToCheck(run);
  for (const source of declared.filter(({ id }) => toCheck.includes(id))) {
    request.onSource?.(source.id);
    sources.push(await syncSource(source, run));
  }
  for (const { id, error } of broken.filter(({ id }) => toCheck.includes(id))) {
    sources.push({ id, errors: [error], warnings: [], items: [] });
  }
  // A named capability fails only when every folder with its id collided.
  const placed = sources.flatMap(({ items }) => items.filter(({ status }) => status !== "collision"));
  const refused = ({ id, status }: SyncItem) =>
    status === "failed" || (apply && targets.includes(id) && !placed.some((item) => item.id === id));
  const report: SyncReport = {
    schemaVersion: 1,
    checkedAt: new Date().toISOString(),
    apply,
    ok: sources.every(({ errors, items }) => errors.length === 0 && !items.some(refused)),
    sources,
    orphans: owners.filter(({ record }) => record && !sourceIds.includes(record.sourceId)).map(({ id }) => id),
  };
  recordHealth(options, report);
  const unknown = targets.find((target) => !matched.has(target));
  if (unknown !== undefined && report.ok) {
    const others = apply && matched.size > 0 ? " The other names were applied." : "";
    const remedy = "`librarian sources sync` lists the ids.";
    throw new UserError(`No source has the id "${clip(unknown, 200)}" or offers it.${others} ${remedy}`, "not-found");
  }
  return report;
}

/** The sources that the targets belong to. With no target, or one that is not imported yet, all sources. */
function sourcesToCheck({ targets, sourceIds, owners }: SyncRun): string[] {
  const sourceOf = (target: string): string => {
    if (sourceIds.includes(target)) return target;
    return owners.find((owner) => isNameOf(target, owner))?.record?.sourceId ?? "";
  };
  const ids = targets.map(sourceOf);
  return ids.length > 0 && ids.every((id) => sourceIds.includes(id)) ? ids : sourceIds;
}
