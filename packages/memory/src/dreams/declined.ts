import { type Edit, type KnowledgeBase, toConcept } from "@librarian/bundle";
import { bytesOf, listProposals, movedPaths, type Proposal, readProposal } from "@librarian/bundle/proposals";
import { conceptAt } from "../query/citations.ts";

/** How many of the latest declined dreams are held against a new one's edits. Their signals stay silent regardless. */
const COMPARED = 20;

/** What a person has rejected or rolled back. */
export interface Declined {
  /** The keys of the signals that they answered. */
  signals: Set<string>;
  /** Those whose files are all still as they were. */
  standing: Proposal[];
}

export async function findDeclined(kb: KnowledgeBase): Promise<Declined> {
  const headers = (await listProposals(kb)).filter(
    ({ status, signals }) => signals && (status === "rejected" || status === "rolled_back"),
  );
  const latest = await Promise.all(headers.slice(0, COMPARED).map(({ id }) => readProposal(kb, id)));
  const stands = (proposal: Proposal): boolean =>
    movedPaths(kb.root, { ...proposal, status: "pending" }).length === 0 &&
    Object.entries(proposal.basis ?? {}).every(([path, hash]) => conceptAt(kb, path)?.hash === hash);
  return { signals: new Set(headers.flatMap(({ signals = [] }) => signals)), standing: latest.filter(stands) };
}

/** The declined proposal that some edits would bring back: they delete what it deleted, or write all that it wrote. */
export function repeated(edits: Edit[], { standing }: Declined): Proposal | undefined {
  const gist = (path: string, bytes: Uint8Array | null): string => {
    const concept = bytes && toConcept(path, bytes);
    return JSON.stringify([path, concept && [{ ...concept.frontmatter, generated: null }, concept.body]]);
  };
  const made = new Set(edits.map(({ path, after }) => gist(path, after)));
  return standing.find((proposal) => {
    const again = proposal.edits.filter((edit) => made.has(gist(edit.path, bytesOf(edit, "after"))));
    return (
      again.some(({ action }) => action === "delete") || (again.length > 0 && again.length === proposal.edits.length)
    );
  });
}
