import { clip, oneLine } from "@librarian/base/text";
import type { ProposalKind, ProposalStatus } from "@librarian/bundle/proposals";
import { CircleX, GitMerge, GitPullRequestArrow, GitPullRequestClosed, TriangleAlert, Undo2 } from "lucide-preact";
import type { ProposalBrief } from "../../../src/dreams/review-types.ts";

export const STATUSES = {
  pending: { text: "Pending", tone: "good", icon: GitPullRequestArrow },
  applied: { text: "Applied", tone: "accent", icon: GitMerge },
  rejected: { text: "Rejected", tone: "bad", icon: GitPullRequestClosed },
  rolled_back: { text: "Rolled back", tone: "neutral", icon: Undo2 },
  conflicted: { text: "Conflicted", tone: "warn", icon: TriangleAlert },
  failed: { text: "Failed", tone: "bad", icon: CircleX },
} as const satisfies Record<ProposalStatus, unknown>;

const KINDS: Record<ProposalKind, string> = {
  dream: "Dream",
  add: "Guided add",
  update: "Guided update",
  maintain: "Guided maintenance",
  import: "Import",
  compact: "Compaction",
  learn: "Lessons",
};

export function kindOf({ kind }: ProposalBrief): string {
  return KINDS[kind] ?? "Proposal";
}

/** A summary's first sentence as a title, and what is left of it. A sentence too long for a title stays in the rest. */
export function headline(proposal: ProposalBrief): { title: string; rest: string } {
  const summary = proposal.summary.trim();
  const first = /^.*?(?:[.!?](?=\s+[^a-z\s])|$)/m.exec(summary)?.[0] ?? "";
  const plain = oneLine(first.replace(/\[([^\]]*)\]\([^)]*\)/g, "$1").replace(/^[#*-]+\s|\*\*|`/g, "")).replace(
    /[.:]$/,
    "",
  );
  return {
    title: clip(plain, 110) || kindOf(proposal),
    rest: plain.length > 110 ? summary : summary.slice(first.length).trim(),
  };
}
