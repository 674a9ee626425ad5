import type { ReadOnlyNotes } from "@librarian/bundle/read-only";

/** Who is told, and from which bundle. */
export interface Listener {
  bundle: Omit<ReadOnlyNotes, "close">;
  /** The project of the conversation. Only its notes and global ones are given. */
  project?: string;
  /** The hook's client, which is not given the notes that it loads by itself. */
  client?: string;
}

/** One note as a conversation gets it. */
export interface Item {
  path: string;
  /** Changes when the note does. A conversation gets each version once. */
  version: string;
  /** Its path, date and marks, then its quoted text. */
  printed: string;
}

/** Text for a conversation, and the notes that it gives. */
export interface Injection {
  text: string;
  items: Item[];
}
