export { Conversations } from "./conversations.ts";
export { muteSession } from "./left-out.ts";
export type { ConversationsStatus, Place, Turn } from "./types.ts";
