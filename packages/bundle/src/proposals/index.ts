export { bytesOf, printWithTexts } from "./edits.ts";
export { headerOf } from "./file.ts";
export { PendingError, pendingProposal, pendingProposals, refuseIfPending } from "./pending.ts";
export { approveProposal, changedPaths, isProposalEntry, rejectProposal, rollBackProposal } from "./review.ts";
export { listProposals, propose, readProposal } from "./store.ts";
export type { Proposal, ProposalEdit, ProposalHeader, ProposalKind, ProposalStatus } from "./types.ts";
