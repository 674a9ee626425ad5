import { UserError } from "@librarian/base/errors";
import { digestOf, notChanged } from "./edits.ts";
import type { Proposal, ProposalEdit } from "./types.ts";

/** The groups that hold these files. Throws for a file that the proposal does not change. */
export function groupsHolding({ edits }: Proposal, paths: string[]): Set<ProposalEdit["group"]> {
  const byPath = new Map(edits.map((edit) => [edit.path.normalize(), edit]));
  const groupOf = (path: string): string | undefined => {
    const edit = byPath.get(path.normalize());
    if (!edit) throw notChanged(path);
    return edit.group;
  };
  return new Set(paths.map(groupOf));
}

/**
 * Splits a proposal into the groups that hold `paths` and, if there are any, the others. The second part has the id
 * `restId`.
 */
export function splitByGroups(proposal: Proposal, paths: string[], restId: string): [Proposal, Proposal?] {
  if (paths.length === 0) throw new UserError("`paths` is empty. Name a file, or leave it out to apply them all.");
  const groups = groupsHolding(proposal, paths);
  const { chosen = [], others = [] } = Object.groupBy(proposal.edits, ({ group }) =>
    groups.has(group) ? "chosen" : "others",
  );
  if (others.length === 0) return [proposal];
  const partOf = proposal.partOf ?? proposal.id;
  const summary = proposal.partOf ? proposal.summary : `Part of: ${proposal.summary}`;
  const part = (edits: ProposalEdit[]): Proposal => ({
    ...proposal,
    partOf,
    summary,
    paths: edits.map(({ path }) => path),
    digest: digestOf(edits),
    edits,
  });
  return [
    { ...part(chosen), restId },
    { ...part(others), id: restId },
  ];
}
