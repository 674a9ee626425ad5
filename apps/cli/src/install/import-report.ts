import type { ProposalOutcome } from "@librarian/bundle/transfer";

/** What an import has staged and how to apply it, or why it has staged nothing: for `--json`, and for a person. */
export function importReport({ ran, reason, proposal }: ProposalOutcome): { json: object; lines: string[] } {
  if (!proposal) return { json: { ran, reason }, lines: [reason ?? ""] };
  const { id, status, summary, reasons, paths } = proposal;
  const next = `Staged as proposal ${id}. Nothing has changed yet: run \`librarian web\` and review it under Dreams.`;
  return { json: { ran, proposal: { id, status, summary, reasons, paths } }, lines: [`${summary}.`, ...reasons, next] };
}
