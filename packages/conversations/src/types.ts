export type Client = "claude-code" | "codex" | "hermes" | "omp";

/** Where a conversation took place. */
export interface Place {
  folder: string;
  project?: string;
}

export interface ConversationsOptions {
  /** Librarian's home, which holds the index and the record of what is left out. */
  home: string;
  /** Whether transcripts may be read. Without it, only forgetting works. */
  enabled: boolean;
  /** Whether the process outlives a call, so that reading may go on after the reply. */
  resident: boolean;
  findFiles(): Promise<{ client: Client; file: string }[]>;
  projectOf(folder: string): string | undefined;
  isMuted(place: Place): boolean;
}

/** What a record of a transcript means, whichever client wrote it. */
export type Entry =
  | { kind: "session"; id?: string; folder?: string; isSubAgent?: boolean }
  | { kind: "person" | "agent"; at: string; text: string }
  | { kind: "command"; id: string; text: string }
  | { kind: "result"; at: string; id: string; failed: boolean; output: string };

/** Part of a transcript. */
export interface Batch {
  entries: Entry[];
  /** Where reading goes on after it. */
  position: number;
  /** How many of its records were damaged or too large. */
  skipped: number;
}

/** One conversation as its client stores it. It is only ever read. */
export interface Transcript {
  client: Client;
  /** Its file, with the session's id where a file holds many. */
  name: string;
  /** Changes whenever the transcript does. */
  stamp: string;
  modifiedMs: number;
  /** Stays the same for as long as the transcript only grows beyond `position`. */
  checksum(position: number): string;
  read(position: number): AsyncIterable<Batch>;
}

export type MomentKind = "correction" | "preference" | "decision" | "fact" | "fix";

/** What was said once, with its secrets masked. A `fix` is our own account of commands, which only learning sees. */
export interface Turn {
  /** `conversation:` and a hash. It is the same after the index is rebuilt. */
  path: string;
  client: Client;
  folder: string;
  project: string | null;
  at: string;
  role: "person" | "agent" | "fix";
  text: string;
  /** Why it is worth a worker's look, if it is. */
  moment: MomentKind | null;
}

export interface ConversationsStatus {
  transcripts: number;
  turns: number;
  upToDate: boolean;
  /** The transcripts that were skipped, whole or in part, each with the cause. */
  problems: string[];
}
