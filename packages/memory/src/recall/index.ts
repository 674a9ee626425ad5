// What hooks need. They start anew for every prompt, so nothing here may load workers, Git or the MCP SDK.
export { printBlock } from "./block.ts";
export { briefOf } from "./brief.ts";
export type { Candidate } from "./choose.ts";
export type { LastTurn } from "./last-conversation.ts";
export { forEdit, forFailure, forPrompt } from "./moments.ts";
export type { Item, Listener } from "./types.ts";
export { claimBrief, claimItems, holdsBrief, type NoteUsage, noteUsage, recentInjections } from "./usage-log.ts";
