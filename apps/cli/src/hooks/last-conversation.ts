import type { Place, Turn } from "@librarian/conversations";
import type { App } from "../app.ts";
import { conversationsOf } from "../conversations.ts";

/** How the last conversation in a place ended, other than `session`. Undefined when conversations are off. */
export async function lastConversation(app: App, place: Place, session?: string): Promise<Turn | undefined> {
  if (!app.settings.LIBRARIAN_CONVERSATIONS) return undefined;
  const conversations = await app.get(conversationsOf);
  return conversations.lastTurn(place, session);
}
