export { bytesOf, headerOf } from "./file.ts";
export {
  approveProposal,
  isProposalEntry,
  movedPaths,
  type Resolved,
  rejectProposal,
  rollBackProposal,
} from "./review.ts";
export {
  forgetInProposals,
  listProposals,
  PendingError,
  type Plan,
  pendingProposal,
  propose,
  readProposal,
  refuseIfPending,
} from "./store.ts";
export type { Proposal, ProposalEdit, ProposalHeader, ProposalKind, ProposalStatus } from "./types.ts";
