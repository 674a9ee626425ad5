import { type Edit, type KnowledgeBase, toConcept } from "@librarian/bundle";
import { bytesOf, changedPaths, listProposals, type Proposal, readProposal } from "@librarian/bundle/proposals";
import { conceptAt } from "../query/citations.ts";

/** How many of the latest declined proposals a new dream's edits are compared with. The signals of all are ignored. */
const COMPARED = 20;

/** What a person has rejected or rolled back. */
export interface Declined {
  /** The keys of the signals that the declined proposals addressed. */
  signals: Set<string>;
  /** The latest declined proposals whose files have not changed since. */
  proposals: Proposal[];
}

export async function findDeclined(kb: KnowledgeBase): Promise<Declined> {
  const headers = (await listProposals(kb)).filter(
    ({ status, signals }) => signals && (status === "rejected" || status === "rolled_back"),
  );
  const latest = await Promise.all(headers.slice(0, COMPARED).map(({ id }) => readProposal(kb, id)));
  const isUnchanged = (proposal: Proposal): boolean =>
    changedPaths(kb.root, { ...proposal, status: "pending" }).length === 0 &&
    Object.entries(proposal.basis ?? {}).every(([path, hash]) => conceptAt(kb, path)?.hash === hash);
  return { signals: new Set(headers.flatMap(({ signals = [] }) => signals)), proposals: latest.filter(isUnchanged) };
}

/** The declined proposal that some edits would bring back: they delete what it deleted, or write all that it wrote. */
export function findRepeated(edits: Edit[], { proposals }: Declined): Proposal | undefined {
  const editKey = (path: string, bytes: Uint8Array | null): string => {
    const concept = bytes && toConcept(path, bytes);
    return JSON.stringify([path, concept && [{ ...concept.frontmatter, generated: null }, concept.body]]);
  };
  const drafted = new Set(edits.map(({ path, after }) => editKey(path, after)));
  return proposals.find((proposal) => {
    const repeats = proposal.edits.filter((edit) => drafted.has(editKey(edit.path, bytesOf(edit, "after"))));
    return (
      repeats.some(({ action }) => action === "delete") ||
      (repeats.length > 0 && repeats.length === proposal.edits.length)
    );
  });
}
