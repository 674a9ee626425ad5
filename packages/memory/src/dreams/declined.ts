import { type StateFormat, StateStore } from "@librarian/base/state-store";
import { type Edit, type KnowledgeBase, toConcept } from "@librarian/bundle";
import {
  bytesOf,
  changedPaths,
  listProposals,
  type Proposal,
  type ProposalHeader,
  readProposal,
} from "@librarian/bundle/proposals";
import { z } from "zod";
import { conceptAt } from "../query/citations.ts";
import type { Signal, SilencedSignal } from "./types.ts";

/** How many of the latest declined proposals a new dream's edits are compared with. The signals of all are ignored. */
const COMPARED = 20;

/** By the id of a declined proposal, the keys of its signals that a person has asked to have raised again. */
const RAISED_AGAIN: StateFormat<Record<string, string[]>> = {
  name: "raised-findings",
  version: 1,
  schema: z.record(z.string(), z.array(z.string())),
  empty: {},
};

/** What a person has rejected or rolled back, and has not asked for again. */
export class Declined {
  private readonly raisedAgain: StateStore<Record<string, string[]>>;

  constructor(
    private readonly kb: KnowledgeBase,
    home: string,
  ) {
    this.raisedAgain = new StateStore(home, RAISED_AGAIN);
  }

  /** Those of these signals that a declined proposal answered, each with the latest such proposal. */
  async silencedAmong(signals: Signal[]): Promise<SilencedSignal[]> {
    const headers = await this.headers();
    const raised = this.raisedAgain.read();
    return signals.flatMap((signal) => {
      const by = headers.find((header) => answers(header, signal) && !raised[header.id]?.includes(signal.key));
      return by ? [{ ...signal, proposalId: by.id }] : [];
    });
  }

  /** Lets dreams take a silenced signal again, and repeat the edits that were declined for it. */
  async raiseAgain(key: string): Promise<void> {
    const ids = (await this.headers()).filter(({ signals }) => signals?.includes(key)).map(({ id }) => id);
    await this.raisedAgain.update((raised) => {
      for (const id of ids) raised[id] = [...new Set([...(raised[id] ?? []), key])];
      return raised;
    });
  }

  /** The latest declined proposals whose files have not changed since. A dream must not repeat them. */
  async proposals(): Promise<Proposal[]> {
    const { kb } = this;
    const raised = this.raisedAgain.read();
    const headers = (await this.headers()).filter(({ id }) => !raised[id]);
    const latest = await Promise.all(headers.slice(0, COMPARED).map(({ id }) => readProposal(kb, id)));
    const isUnchanged = (proposal: Proposal): boolean =>
      changedPaths(kb.root, { ...proposal, status: "pending" }).length === 0 &&
      Object.entries(proposal.basis ?? {}).every(([path, hash]) => conceptAt(kb, path)?.hash === hash);
    return latest.filter(isUnchanged);
  }

  private async headers(): Promise<ProposalHeader[]> {
    const all = await listProposals(this.kb);
    return all.filter(({ status, signals }) => signals && (status === "rejected" || status === "rolled_back"));
  }
}

/**
 * Whether a proposal was made for a signal and changes one of its files. An orphan can be mended from another file, so
 * there the proposal's word is taken, unless it is only a part.
 */
function answers({ signals, paths, partOf }: ProposalHeader, signal: Signal): boolean {
  if (!signals?.includes(signal.key)) return false;
  return signal.paths.some((path) => paths.includes(path)) || (signal.kind === "orphan" && !partOf);
}

/** The declined proposal that some edits would bring back: they delete what it deleted, or write all that it wrote. */
export function findRepeated(edits: Edit[], proposals: Proposal[]): Proposal | undefined {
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
