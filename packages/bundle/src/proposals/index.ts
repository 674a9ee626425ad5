export { bytesOf, headerOf } from "./file.ts";
export {
  approveProposal,
  changedPaths,
  isProposalEntry,
  rejectProposal,
  rollBackProposal,
} from "./review.ts";
export {
  forgetInProposals,
  listProposals,
  PendingError,
  pendingProposal,
  propose,
  readProposal,
  refuseIfPending,
} from "./store.ts";
export type { Proposal, ProposalEdit, ProposalHeader, ProposalKind, ProposalStatus } from "./types.ts";
