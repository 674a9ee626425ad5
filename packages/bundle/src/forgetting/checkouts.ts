// Forgets in the history and index that Librarian keeps for checkouts. Their files are the team's, and are only named.

import { existsSync, rmSync } from "node:fs";
import { readText } from "@librarian/base/encoding";
import { messageOf } from "@librarian/base/errors";
import { lock } from "@librarian/base/lock";
import { writePrivately } from "@librarian/base/private-files";
import { type ChangeRecord, changeHeaders, changeIds, readRecordIfWhole } from "../changes/history.ts";
import { readLargeFile } from "../changes/payloads.ts";
import { hasUnfinishedCommit } from "../changes/transaction.ts";
import { STATE, statOf } from "../paths.ts";
import { removeUnusedPayloads } from "../proposals/unused-payloads.ts";
import { stateFolder } from "../state.ts";
import { type CheckoutState, checkoutStates } from "../team/checkout-state.ts";
import { Team } from "../team/team.ts";
import type { Eraser } from "./eraser.ts";
import { hasTenant, Lineage } from "./lineage.ts";
import { namesAny } from "./mentions.ts";
import { type Rewriter, rewriteRecords } from "./stores.ts";
import { eraseInRecord } from "./text.ts";

export interface PurgedCheckouts {
  changes: number;
  /** The files in checkouts that still hold it, by their full paths. */
  teamFiles: string[];
  warnings: string[];
}

/** What to do in one checkout. */
interface Plan extends Rewriter<ChangeRecord> {
  /** Those of its files that hold what is forgotten, by their paths from its root. */
  holdersIn(root: string): string[];
}

/**
 * Purges the copies that `share` made of a personal concept, which has had these paths. `copies` are their paths from
 * the roots of their checkouts.
 */
export async function purgeShared(home: string, paths: string[]): Promise<PurgedCheckouts & { copies: string[] }> {
  const copies: string[] = [];
  const purged = await purgeEach(home, ({ stateRoot }) => {
    const history = [...changeHeaders(stateRoot)];
    const lineage = new Lineage(stateRoot, history);
    const shared = history.flatMap(({ id }) =>
      (readRecordIfWhole(stateRoot, id)?.edits ?? [])
        .filter(({ sharedFrom }) => sharedFrom && paths.includes(sharedFrom))
        .map(({ path }) => lineage.tenantOf(path, id)),
    );
    if (shared.length === 0) return undefined;
    const tenants = lineage.follow(shared);
    const names = [...new Set(tenants.map(({ path }) => path))];
    copies.push(...names);
    return {
      isIn: (text) => namesAny(text, names),
      rewrite(record) {
        const edits = record.edits.filter(({ path }) => !hasTenant(tenants, lineage.tenantOf(path, record.id)));
        return edits.length < record.edits.length ? { ...record, summary: "(forgotten)", edits } : undefined;
      },
      holdersIn: (root) => names.filter((path) => hasTenant(tenants, lineage.tenantOf(path)) && statOf(root + path)),
    };
  });
  return { ...purged, copies };
}

/** Erases a text from the history of every checkout, and deletes their indexes. */
export function purgeTextInCheckouts(home: string, eraser: Eraser): Promise<PurgedCheckouts> {
  const holdersIn = (root: string): string[] => {
    const files = Team.of({ root, project: "", clone: root })?.files() ?? [];
    return files.filter((path) => {
      const bytes = statOf(root + path)?.isFile() && readLargeFile(root + path);
      return bytes && eraser.isIn(readText(bytes));
    });
  };
  return purgeEach(home, () => ({
    isIn: (text) => eraser.isIn(text),
    rewrite: (record) => eraseInRecord(record, eraser),
    holdersIn,
  }));
}

/** Carries out each checkout's plan under its lock. A failure in one becomes a warning, and the others go on. */
async function purgeEach(home: string, planFor: (state: CheckoutState) => Plan | undefined): Promise<PurgedCheckouts> {
  const purged: PurgedCheckouts = { changes: 0, teamFiles: [], warnings: [] };
  for (const state of checkoutStates(home)) {
    const { stateRoot, root } = state;
    let release: (() => void) | undefined;
    try {
      release = await lock(`${stateFolder(stateRoot)}/lock`);
      const plan = planFor(state);
      if (!plan) continue;
      purged.changes += purgeState(stateRoot, plan);
      if (hasUnfinishedCommit(stateRoot)) {
        purged.warnings.push(`An interrupted change in ${stateRoot} may still hold it.`);
      }
      if (root && existsSync(root)) purged.teamFiles.push(...plan.holdersIn(root).map((path) => root + path));
    } catch (error) {
      purged.warnings.push(`The checkout ${root ?? stateRoot} may still hold it: ${messageOf(error)}`);
    } finally {
      release?.();
    }
  }
  return purged;
}

/** Rewrites a checkout's history and deletes its index. Returns how many records changed. */
function purgeState(stateRoot: string, rewriter: Rewriter<ChangeRecord>): number {
  // Oldest last: a purge that is cut short can still find the record of the sharing.
  const records = rewriteRecords(stateRoot, changeIds(stateRoot), rewriter);
  for (const { path, after } of records) {
    if (after) writePrivately(stateRoot + path, after);
    else rmSync(stateRoot + path, { force: true });
  }
  removeUnusedPayloads(stateRoot);
  rmSync(`${stateRoot}${STATE}/cache`, { recursive: true, force: true });
  return records.length;
}
