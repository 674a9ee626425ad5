import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { readCapability } from "../../catalog/capability.ts";
import { keepReviewedCopy } from "../../catalog/review.ts";
import type { Candidate } from "../candidates.ts";
import type { SyncItem } from "../report.ts";
import type { Source } from "../source.ts";
import { compare, type IdOwner } from "./compare.ts";
import type { Incoming } from "./incoming.ts";
import { install, localEdits } from "./install.ts";
import type { SyncRun } from "./sync-run.ts";

type Outcome = Pick<SyncItem, "status"> & Partial<SyncItem>;

/**
 * Compares one capability with the catalog's copy. When the run applies changes, it is installed if the user `named`
 * it or, with no targets, if the source's update policy allows that.
 */
export function syncCapability(
  source: Source,
  candidate: Candidate,
  incoming: Incoming,
  named: boolean,
  run: SyncRun,
): Outcome {
  const { id, namespace, slug } = candidate;
  const owners = run.owners.filter((owner) => owner.id === id);
  const owner = owners.find((owner) => !mayUpdate(owner, incoming, run)) ?? owners[0];
  if (owner?.error) throw new UserError(`${owner.error} Repair it, or delete it to import the capability again.`);
  if (owner && !mayUpdate(owner, incoming, run)) {
    const who = owner.record ? `The source ${owner.record.sourceId}` : `Your own ${owner.namespace}/${owner.slug}`;
    return { status: "collision", detail: `${who} has this id. Change \`namespace\`, or \`exclude\` it.` };
  }
  const folder = owner?.folder ?? join(run.options.root, "capabilities", namespace, slug);
  const record = owner?.record;
  run.onCompared?.(id, folder, incoming);
  const state = {
    ...compare(folder, record, incoming),
    localRevision: record?.revision?.value,
    availableRevision: incoming.provenance.revision?.value,
    skipped: incoming.provenance.skippedAssets.map(({ path, reason }) => ({ path, reason })),
  };
  if (owner) owner.record = { ...incoming.provenance };
  else run.owners.push({ id, namespace, slug, folder, record: incoming.provenance });
  // When only the source was renamed, the files are the same but SOURCE.json needs the update.
  const status = state.status === "unchanged" && record?.sourceId !== source.id ? "update" : state.status;
  if (status === "unchanged") return state;

  const edits = localEdits(folder, record, incoming);
  const interrupted = record !== undefined && status === "edited" && !existsSync(join(folder, "upstream"));
  const allowed = status === "new" ? source.update !== "manual" : status === "update" && source.update === "auto";
  const accepted = run.targets.length > 0 ? named : interrupted || (allowed && edits.length === 0);
  const edited = edits.length > 0 ? `Edited in upstream/: ${clip(edits.join(", "), 300)}.` : undefined;
  if (!run.apply || !accepted) {
    return { ...state, status, detail: edited && `${edited} Your changes belong in overrides/.` };
  }
  if (readCapability({ namespace, slug, folder })?.review === "reviewed") keepReviewedCopy(folder);
  const kept = install(folder, incoming, edits.length > 0);
  return { ...state, status, applied: true, detail: kept && `${edited} Kept in ${relative(run.options.root, kept)}.` };
}

/** Whether this source may update an import: it made it, or has the repository of an undeclared source that did. */
function mayUpdate({ record }: IdOwner, { provenance }: Incoming, { sourceIds }: SyncRun): boolean {
  if (record?.sourceId === provenance.sourceId) return true;
  return record !== undefined && !sourceIds.includes(record.sourceId) && record.repository === provenance.repository;
}
