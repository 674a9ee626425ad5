import { namesIn, readBytes } from "@librarian/base/files";
import { listsAny } from "../changes/lists-any.ts";
import { isReserved } from "../paths.ts";
import type { Edit } from "../types.ts";
import { digestOf, toEdit } from "./edits.ts";
import { loadHeader, loadProposal, PROPOSALS, printProposal, proposalIds, proposalPath } from "./file.ts";
import type { Proposal, ProposalEdit } from "./types.ts";

/**
 * The edits that take some files out of every stored proposal, with the free text that may repeat them. Commit them
 * as `alongside`, under the lock that they were made under. A pending proposal that loses a file can no longer be
 * applied; an applied one can still roll its other files back.
 */
export function forgetInProposals(root: string, paths: string[]): Edit[] {
  const isForgotten = (edit: ProposalEdit): boolean =>
    paths.includes(edit.path) || (isReserved(edit.path) && listsAny(toEdit(root, edit, "after"), paths));
  const files = new Set(filesThatName(root, paths));
  const headers = proposalIds(root).map((id) => loadHeader(root, id));
  // An import may bring an index, which names its concepts by relative links.
  for (const { id, paths: changed } of headers) {
    if (changed.some(isReserved) && loadProposal(root, id).edits.some(isForgotten)) files.add(proposalPath(id));
  }
  // The parts of one proposal share its description.
  const wholes = new Set(headers.filter(({ id }) => files.has(proposalPath(id))).map(({ partOf }) => partOf));
  for (const { id, partOf } of headers) if (partOf && wholes.has(partOf)) files.add(proposalPath(id));

  return [...files].map((path) => {
    const name = path.slice(PROPOSALS.length + 1);
    const proposal = name.endsWith(".json") ? loadProposal(root, name.slice(0, -5)) : undefined;
    const after = proposal && !proposal.damaged ? printProposal(without(proposal, isForgotten)) : null;
    return { path, before: readBytes(root + path), after };
  });
}

function filesThatName(root: string, paths: string[]): string[] {
  const files = namesIn(root + PROPOSALS).map((name) => `${PROPOSALS}/${name}`);
  return files.filter((file) => {
    const bytes = readBytes(root + file);
    return paths.some((path) => bytes?.includes(JSON.stringify(path).slice(1, -1)));
  });
}

/** A proposal without some edits and without its free text. Groups are numbered, since their names are paths. */
function without(proposal: Proposal, isForgotten: (edit: ProposalEdit) => boolean): Proposal {
  const numbers = new Map(proposal.edits.map(({ group }, at) => [group, String(at)]));
  const edits = proposal.edits
    .filter((edit) => !isForgotten(edit))
    .map(({ summary: _, movedFrom: __, group, ...edit }) => ({ ...edit, group: group && numbers.get(group) }));
  const withdrawn = proposal.status === "pending" && edits.length < proposal.edits.length;
  return {
    ...proposal,
    status: withdrawn ? "conflicted" : proposal.status,
    error: withdrawn ? "A file that it changes was forgotten." : undefined,
    instruction: "",
    summary: "Its description was removed when a concept was forgotten.",
    reasons: [],
    paths: edits.map((edit) => edit.path),
    digest: digestOf(edits),
    edits,
    basis: undefined,
    indexes: undefined,
  };
}
