import { localDay } from "@librarian/base/day";
import { forModel } from "@librarian/base/model-text";
import { clip, oneLine } from "@librarian/base/text";
import { printBlock, quote } from "./block.ts";

const QUOTED_CHARS = 300;

/** The last turn of a past conversation. */
export interface LastTurn {
  path: string;
  client: string;
  at: string;
  role: string;
  text: string;
}

/**
 * Says where the last conversation stopped. Its words follow if they fit in `room`, and only for its own client, whose
 * model has seen them.
 */
export function printLastConversation(turn: LastTurn, client: string | undefined, room: number): string {
  const when = `${localDay(turn.at)} at ${new Date(turn.at).toTimeString().slice(0, 5)}`;
  const pointer = `The last conversation here was in ${turn.client}, on ${when}. To pick it up, memory_read ${turn.path} gives its end.`;
  if (client !== turn.client) return pointer;
  const words = quote(clip(oneLine(forModel(turn.text)), QUOTED_CHARS));
  const quoted = `${pointer}\n${printBlock([`The ${turn.role}'s last words in it:`, words])}`;
  return quoted.length <= room ? quoted : pointer;
}
