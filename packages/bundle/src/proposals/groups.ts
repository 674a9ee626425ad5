import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { digestOf } from "./edits.ts";
import type { Proposal, ProposalEdit } from "./types.ts";

/**
 * Splits a proposal into the groups that hold `paths` and, if there are any, the others. The second part has the id
 * `restId`.
 */
export function splitByGroups(proposal: Proposal, paths: string[], restId: string): [Proposal, Proposal?] {
  if (paths.length === 0) throw new UserError("`paths` is empty. Name a file, or leave it out to apply them all.");
  const byPath = new Map(proposal.edits.map((edit) => [edit.path.normalize(), edit]));
  const groupOf = (path: string): string | undefined => {
    const edit = byPath.get(path.normalize());
    if (edit) return edit.group;
    throw new UserError(`This proposal does not change ${JSON.stringify(clip(path, 200))}. Choose from its \`paths\`.`);
  };
  const groups = new Set(paths.map(groupOf));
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
