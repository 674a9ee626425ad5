import type { Waiting } from "@librarian/base/jobs";
import { clip } from "@librarian/base/text";
import type { FileProblem } from "@librarian/bundle";
import { pendingProposals } from "@librarian/bundle/proposals";
import { type Budget, readBudget } from "./budget.ts";
import { type LearningCost, LearningRecord } from "./learn/record.ts";
import { waitForIndex } from "./query/lookup.ts";
import type { Memory } from "./types.ts";

export interface Status {
  /** Whether every concept is as OKF requires. */
  conformant: boolean;
  concepts: number;
  /** Folders that hold concepts, not counting the root. */
  directories: number;
  /** Commonest first. */
  types: string[];
  /** The first few; `errorCount` has the number. */
  errors: Omit<FileProblem, "severity">[];
  errorCount: number;
  warnings: number;
  graph: { links: number; orphans: number; brokenLinks: number; healthy: boolean };
  inbox: number;
  stale: number;
  conflicts: number;
  backend: string;
  bundle: string;
  /** Today's background turns. */
  background: Budget;
  /** What learning from conversations has cost, once it has run. */
  learning?: LearningCost;
  /** The newest proposal that waits for a person in the web UI. */
  pendingProposal?: { id: string; summary: string };
  /** The ids of the other proposals that wait. */
  otherProposals?: string[];
  /** The folder of the repository's notes. Of these, only the stale ones are counted here. */
  teamNotes?: string;
  teamProblem?: string;
  /** A commit that was interrupted and could not be settled yet. */
  interrupted?: string;
  /** The first few items behind each count above that is not zero. */
  details: Record<string, string[]>;
}

/** The state of the bundle, with no worker. `listed` bounds each list. */
export async function status(memory: Memory, listed = 10, waiting: Waiting = {}): Promise<Status> {
  const { kb, notes, harness } = memory;
  const inventory = await waitForIndex(kb.inventory(), waiting);
  const interrupted = await kb.recoverInterruptedCommit();
  const [proposal, ...otherProposals] = pendingProposals(kb.root);
  const learning = new LearningRecord(memory).cost();
  const stale = await notes.stale();
  const problems = await kb.problems();
  const { error: errors = [], warning: warnings = [] } = Object.groupBy(problems, ({ severity }) => severity);
  const { links, orphans, brokenLinks, inbox, conflicts } = inventory;
  const unmerged = await kb.withIndex((index) => new Set(conflicts.filter((path) => index.entry(path)?.unmerged)));
  const first = <T>(items: T[], print: (item: T) => string): string[] => [
    ...items.slice(0, listed).map((item) => clip(print(item), 300)),
    ...(items.length > listed ? [`and ${items.length - listed} more (\`librarian status --all\`)`] : []),
  ];
  const details = {
    conflicts: first(conflicts, (path) => describeConflict(path, unmerged.has(path))),
    stale: first(stale, ({ path, reasons }) => `${path}: ${reasons.join("; ")}`),
    warnings: first(warnings, ({ path, line, message }) => `${path}:${line}: ${message}`),
    brokenLinks: first(brokenLinks, ({ from, target }) => `${from} -> ${target}`),
    orphans: first(orphans, String),
    inbox: first(inbox, String),
    ignoredByGit: first(await kb.ignoredByGit(), String),
  };
  return {
    conformant: errors.length === 0,
    concepts: inventory.concepts,
    directories: Object.keys(inventory.folders).filter((folder) => folder !== "/").length,
    types: Object.keys(inventory.types)
      .filter(Boolean)
      .slice(0, listed * 4)
      .map((type) => clip(type, 80)),
    errors: errors.slice(0, listed).map(({ path, line, message }) => ({ path, line, message: clip(message, 300) })),
    errorCount: errors.length,
    warnings: warnings.length,
    graph: {
      links,
      orphans: orphans.length,
      brokenLinks: brokenLinks.length,
      healthy: orphans.length + brokenLinks.length === 0,
    },
    inbox: inbox.length,
    stale: stale.length,
    conflicts: conflicts.length,
    backend: harness?.backend ?? "none",
    bundle: kb.root,
    background: readBudget(memory),
    ...(learning.turns > 0 && { learning }),
    ...(proposal && { pendingProposal: { id: proposal.id, summary: clip(proposal.summary, 300) } }),
    ...(otherProposals.length > 0 && { otherProposals: otherProposals.map(({ id }) => id) }),
    ...(notes.repo && { teamNotes: notes.repo.root + notes.repo.team.folder }),
    ...(notes.problem && { teamProblem: notes.problem }),
    ...(interrupted && { interrupted }),
    details: Object.fromEntries(Object.entries(details).filter(([, items]) => items.length > 0)),
  };
}

function describeConflict(path: string, hasMarkers: boolean): string {
  if (hasMarkers) return `${path} holds Git's conflict markers. Keep the right lines and delete the markers.`;
  return `${path} is a second version. Merge it into the first, then delete it.`;
}
