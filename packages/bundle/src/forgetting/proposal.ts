import { toEdit } from "../proposals/edits.ts";
import { loadHeader, proposalIds } from "../proposals/file.ts";
import type { Proposal, ProposalEdit } from "../proposals/types.ts";
import type { Edit } from "../types.ts";
import { listsAny, namesAny } from "./mentions.ts";
import { rewriteProposals } from "./stores.ts";

/** The edits that take a concept out of every proposal. `paths` are its names, which others may have had too. */
export function forgetInProposals(
  root: string,
  paths: Set<string>,
  isOfConcept: (edit: ProposalEdit) => boolean,
): Edit[] {
  const isIn = (text: string): boolean => namesAny(text, paths);
  const listsConcept = (edit: ProposalEdit): boolean => listsAny(toEdit(root, edit, "after"), paths);
  // The parts of one proposal share its description.
  const headers = proposalIds(root).map((id) => loadHeader(root, id));
  const wholes = new Set(headers.flatMap(({ partOf, paths: own }) => (partOf && own.some(isIn) ? [partOf] : [])));

  const rewrite = (proposal: Proposal): Proposal | undefined => {
    const revealing = proposal.edits.filter((edit) => isOfConcept(edit) || listsConcept(edit));
    const forgotten = new Set(revealing.map(({ path }) => path));
    // A move that was never applied holds the concept under a name that history does not know.
    for (const { path, movedFrom } of proposal.edits) if (movedFrom && forgotten.has(movedFrom)) forgotten.add(path);
    if (forgotten.size > 0 || wholes.has(proposal.partOf ?? "") || isIn(freeTextOf(proposal))) {
      return without(proposal, forgotten);
    }
    return proposal.indexes?.some(listsConcept) ? { ...proposal, indexes: undefined } : undefined;
  };
  return rewriteProposals(root, { rewrite, isIn });
}

function freeTextOf({ instruction, summary, error, reasons, basis = {}, edits }: Proposal): string {
  const summaries = edits.map((edit) => edit.summary);
  return [instruction, summary, error, ...reasons, ...Object.keys(basis), ...summaries].join("\n");
}

/**
 * A proposal without some files, and without the free text that may repeat them. A pending one that loses a file can
 * no longer be applied; an applied one can still roll its other files back.
 */
function without(proposal: Proposal, forgotten: Set<string>): Proposal {
  // Groups are numbered, since their names are paths.
  const numbers = new Map(proposal.edits.map(({ group }, at) => [group, String(at)]));
  const edits = proposal.edits
    .filter(({ path }) => !forgotten.has(path))
    .map(({ summary: _, group, ...edit }) => ({ ...edit, group: group && numbers.get(group) }));
  const withdrawn = proposal.status === "pending" && forgotten.size > 0;
  return {
    ...proposal,
    status: withdrawn ? "conflicted" : proposal.status,
    error: withdrawn ? "A file that it changes was forgotten." : undefined,
    instruction: "",
    summary: "Its description was removed when a concept was forgotten.",
    reasons: [],
    edits,
    basis: undefined,
    indexes: undefined,
  };
}
