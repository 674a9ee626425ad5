export { bytesOf, headerOf } from "./proposal-file.ts";
export {
  approveProposal,
  isProposalEntry,
  movedPaths,
  type Resolved,
  rejectProposal,
  rollBackProposal,
} from "./proposal-review.ts";
export {
  forgetInProposals,
  listProposals,
  PendingError,
  type Plan,
  pendingProposal,
  propose,
  readProposal,
  refuseIfPending,
} from "./proposal-store.ts";
export type { Proposal, ProposalEdit, ProposalHeader, ProposalKind, ProposalStatus } from "./proposal-types.ts";
