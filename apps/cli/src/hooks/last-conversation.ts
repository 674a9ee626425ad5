import { projectOf } from "@librarian/memory/project";
import { printLastConversation } from "@librarian/memory/recall";
import type { App } from "../app.ts";
import { conversationsOf } from "../conversations.ts";

/** The lines of a brief about the last conversation in a folder's project, other than `session`. */
export async function lastConversation(
  app: App,
  { folder, project = projectOf(folder, app.settings.HOME), client, session }: Asker,
): Promise<string | undefined> {
  if (!app.settings.LIBRARIAN_CONVERSATIONS) return undefined;
  const conversations = await app.get(conversationsOf);
  const turn = await conversations.lastTurn({ folder, project }, session);
  return turn && printLastConversation(turn, client);
}

interface Asker {
  folder: string;
  project?: string;
  client?: string;
  session?: string;
}
