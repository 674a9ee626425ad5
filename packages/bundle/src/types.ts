import type { Disk } from "@librarian/base/disk";
import { UserError } from "@librarian/base/errors";
import type { Meta, ParsedConcept, Problem } from "@librarian/okf";
import type { Hit, MeaningSource, Query, Results } from "@librarian/search";
import type { Checkout, Team } from "./team/team.ts";

export interface GitContext {
  /** Librarian's home, where a yes to using the repository around a bundle is recorded. */
  home?: string;
  /** A person is at the terminal, and may be asked for a key's passphrase. */
  attended?: boolean;
}

export type { Checkout };

export interface BundleOptions {
  /** The bundle's folder. It is created by the first write. */
  root: string;
  /** The folder that holds `.librarian/`. The default is `root`. */
  stateRoot?: string;
  /** Librarian's home. Forgetting also purges what that keeps for checkouts. */
  home?: string;
  /** Makes `root` a checkout: only its notes and docs are read, only its notes written, and no log or index kept. */
  team?: Team;
  /** Where `repo:` sources are looked for when a caller names no checkout. */
  checkout?: Checkout;
  /** Follow edits made outside this process. A command that exits after one answer can leave it off. */
  watch?: boolean;
  /** `env` is the environment that Git runs in. A write waits no longer than `waitMs` for its Git commit. */
  git?: { autocommit: boolean; waitMs?: number; env: Record<string, string | undefined> } & GitContext;
  /** Paths to leave out altogether, written as the lines of a `.gitignore`. */
  exclude?: string[];
  meaning?: MeaningSource;
  /** The file of the program that reads large or many files on a second thread. Without it, this thread reads them. */
  readAhead?: string;
  now?: () => Date;
  /** The file operations of a commit, replaced by tests that inject faults. */
  disk?: Disk;
}

/** A version of a file that is kept on disk, so that a change may be larger than memory. `loadContent` reads it. */
export interface Payload {
  /** SHA-256 of the bytes, in hex. */
  hash: string;
  file: string;
  length: number;
}

/** A version of a file, in memory or on disk. */
export type Content = Uint8Array | Payload;

/** One file before and after, as exact bytes. `null` is absent. Paths start at the bundle root: `/a/b.md`. */
export interface Edit<Version extends Content = Uint8Array> {
  path: string;
  before: Version | null;
  after: Version | null;
  /** This file's own line in `log.md`. Where no edit has one, the change's summary is logged once. */
  summary?: string;
  /** The path that this file had before a move. */
  movedFrom?: string;
  /** For a team note that `share` made, the path that it had in the personal bundle. */
  sharedFrom?: string;
  /** For an inbox note that is deleted, the concepts that hold its facts now, whether or not they had to change. */
  filedInto?: string[];
  /** In a proposal, edits with the same group are applied together or not at all. So are all those without one. */
  group?: string;
}

/** The unit of writing: it happens whole or not at all. */
export interface Change<Version extends Content = Uint8Array> {
  /** `<producer>/<version>`, `human:<id>` or `process:<id>`. */
  actor: string;
  summary: string;
  edits: Edit<Version>[];
  /** An earlier change that this one completes, as filing completes a capture. They are undone together. */
  follows?: string;
  /** The change that this one reverses. */
  undoes?: string;
  /** The proposal that this change applies or rolls back. `undo` leaves such a change to the web UI. */
  proposal?: string;
}

export type Action = "create" | "update" | "delete";

/** A committed change without its bytes. */
export interface ChangeHeader extends Omit<Change, "edits"> {
  id: string;
  at: string;
  files: { path: string; action: Action }[];
}

export interface Committed extends ChangeHeader {
  /** What went wrong after the change was safe, such as a failed Git commit. Show these. */
  warnings: string[];
}

export interface CommitOptions {
  /** Files replaced in the same transaction but kept out of history, such as a proposal's own record. */
  alongside?: Edit<Content>[];
  /** Merge with edits made meanwhile where they do not overlap. Never for what a person has reviewed. */
  merge?: boolean;
  /** Allows edits of `index.md` files. Without it, they change only as a result of edits to concepts. */
  indexes?: boolean;
}

/** Commits while the bundle's lock is held. */
export type Commit = (change: Change<Content>, options?: CommitOptions) => Promise<Committed>;

/** Files are no longer as a change expected them. Nothing was written. */
export class ConflictError extends UserError {
  constructor(readonly paths: string[]) {
    const names = paths.slice(0, 5).join(", ") + (paths.length > 5 ? ` and ${paths.length - 5} more` : "");
    super(`${names} changed in the meantime, so nothing was written. Read it again and repeat the edit.`, "conflict");
  }
}

/** What the index knows of a concept. */
export interface Entry extends Meta {
  path: string;
  /** The first of `types`, or "". */
  type: string;
  /** `changedAt`, else `datedAt` unless that is still to come, else the file's modification time. */
  date: string;
  /** In bytes. */
  size: number;
  /** SHA-256 of the bytes, in hex. */
  hash: string;
  /** Set in the index when Git ignores the file and it has no type, like a README in `venv/`. It is only searched. */
  ignored?: true;
  /** It is neither UTF-8 nor marked as UTF-16, so its letters may be misread. */
  unknownEncoding?: boolean;
  /** Whose it is, where a checkout's notes and docs are read beside the personal bundle. */
  owner?: "personal" | "team" | "docs";
  /** The paths of a doc's other versions that a search also found. */
  otherVersions?: string[];
  /** It is an inbox note that asks for a change, such as "Forget that …", and states no fact of its own. */
  correction?: true;
}

/** A concept as it is on disk now. `text` is the whole file; to edit it, pass `bytes` to `editBytes`. */
export interface Concept extends Entry, Omit<ParsedConcept, "meta"> {
  text: string;
  bytes: Uint8Array;
}

/** Which concepts to take. Case is ignored in types and tags. */
export interface Selection {
  /** One type, or any of several. */
  type?: string | string[];
  /** None of these types. */
  notType?: string[];
  /** Only concepts with a pin, whether or not it is in effect. */
  pinned?: boolean;
  /** Only concepts with a source whose file has one of these names. */
  sourceName?: string[];
  /** All of these. */
  tags?: string[];
  /** A folder with its subfolders, or one concept's path. */
  folder?: string;
  /** Concepts about this project rank a little higher in a search. By itself, it leaves no concept out. */
  project?: string;
  /** Only the concepts of `project` and global ones, as `isInScope` decides. With no `project`, only global ones. */
  onlyProject?: boolean;
  /** A person typed `project`, so with `onlyProject` a bare `api` also takes the concepts of `red/api`. */
  anyOwner?: boolean;
  /** The first and the last local day of a concept's `date`, such as `2026-03-31`. A time may follow the day. */
  since?: string;
  until?: string;
  /** Of a checkout, only the team's notes. */
  withoutDocs?: boolean;
  /** Paths to leave out. */
  exclude?: string[];
}

export interface SearchQuery extends Selection, Pick<Query, "beside"> {
  /** Plain text. When it is blank, the newest concepts of the selection are the hits. */
  text: string;
  limit: number;
  /** Passages from one concept. The default is 1. */
  perDocument?: number;
  /** What a person wrote in an `index.md` or a `log.md` can be a hit too. Such a hit is not a concept. */
  withReserved?: boolean;
}

export interface ConceptHit extends Entry, Pick<Hit, "context" | "similarity"> {
  heading: string;
  passage: string;
  /** Where the passage starts in the concept's `text`. */
  offset: number;
  score: number;
  /** Why the concept may be out of date. Empty when nothing suggests so. */
  stale: string[];
}

export interface SearchResults {
  hits: ConceptHit[];
  meaning: Results["meaning"];
  /** Whether the search was limited to some types, tags, folder or dates. */
  filtered: boolean;
}

export interface FileProblem extends Problem {
  path: string;
}

/** A link between concepts. `to` is null when it is broken. */
export interface GraphLink {
  from: string;
  to: string | null;
  /** The path, or for a wiki link the name, that it asks for. */
  target: string;
  kind: "markdown" | "wiki";
}

/** The state of the whole bundle. */
export interface Inventory {
  concepts: number;
  /** Concepts in each folder that holds any. */
  folders: Record<string, number>;
  /** Concepts of each type. */
  types: Record<string, number>;
  problems: FileProblem[];
  /** Distinct links from one concept to another. */
  links: number;
  /** Concepts with no link in or out. Inbox notes, playbooks and books do not count. */
  orphans: string[];
  brokenLinks: GraphLink[];
  /** Notes that are captured but not filed. */
  inbox: string[];
  /** Second versions of files, kept when a sync or a recovery could not choose, and files with Git's conflict markers. */
  conflicts: string[];
}
