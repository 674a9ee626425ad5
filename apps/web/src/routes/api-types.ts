/** What the browsing routes send. The browser app imports these types, so this file holds nothing else. */
import type { ChangeHeader, ConceptChange, Entry, FileProblem, GraphLink, MergePart } from "@librarian/bundle";
import type { Backend } from "@librarian/harness";
import type { Fields, LogEntry, Problem } from "@librarian/okf";

export interface Config {
  bundleRoot: string;
  /** Set when the service was started in a checkout with a `librarian.toml`. `folder` holds the team's notes. */
  repository?: { name: string; folder?: string };
  /** Whether that is a scratch copy of the example. */
  example?: boolean;
  /** The folder of this installation, which holds `setup.ts` and `scripts/librarian`. */
  installRoot: string;
  backend: Backend | "none";
  /** The harnesses that can run workers, as a sentence names them: "A, B or C". */
  harnesses: string;
  /** Empty when it is left to the harness. */
  model: string;
  signedIn: boolean;
  /** Whether `AUTH_TOKEN` is set. */
  authConfigured: boolean;
  /** Whether a single line break in a note is shown as one, as it is in an Obsidian vault. */
  lineBreaks: boolean;
}

/** A stamp for each kind of file. It changes when those files do. */
export type ChangeStamps = Record<"bundle" | "dreams" | "traces" | "activity", string>;

export interface TreeFolder {
  kind: "directory";
  name: string;
  path: string;
  /** The concepts in it and below it. */
  concepts: number;
  children: (TreeFolder | TreeConcept)[];
  /** In a paged tree, the children that are left out on either side. */
  before?: OtherChildren;
  after?: OtherChildren;
}

export interface OtherChildren {
  count: number;
  /** The nearest of them. Ask for the tree `at` this path to get its page. */
  path: string;
}

export interface TreeConcept extends Pick<Entry, "path" | "title" | "type" | "status"> {
  kind: "concept";
  name: string;
}

/** A concept in a list. */
export type ConceptSummary = Pick<
  Entry,
  "path" | "title" | "type" | "description" | "tags" | "status" | "trust" | "date"
>;

export interface FolderPage {
  path: string;
  /** The concepts in it and below it. */
  total: number;
  folders: { name: string; path: string; concepts: number }[];
  /** One page of the concepts directly in it. */
  concepts: ConceptSummary[];
  /** How many concepts are directly in it. */
  conceptCount: number;
  /** The latest changed, in it and below it. */
  newest: ConceptSummary[];
  /** The text of its `index.md`, without frontmatter. */
  index?: string;
}

export interface ConceptPage extends Entry {
  frontmatter: Fields;
  body: string;
  raw: string;
  problems: Problem[];
  /** Why it may be out of date. */
  stale: string[];
  links: GraphLink[];
  backlinks: ConceptSummary[];
  sources: Source[];
  /** How often a hook gave it, and an agent read it. */
  usage: { given: number; read: number };
}

export interface Source {
  resource: string;
  id?: string;
  title?: string;

  /** The concept that `resource` names, if it names one. */
  path?: string;
  /** It is no longer what it was when it was cited. */
  changed: boolean;
}

export interface SearchHit extends ConceptSummary {
  heading: string;
  snippet: string;
  score: number;
  stale: string[];
}

export interface Validation {
  conformant: boolean;
  concepts: number;
  links: number;
  problems: FileProblem[];
  orphans: string[];
  brokenLinks: GraphLink[];
  stale: { path: string; reasons: string[] }[];
  inbox: string[];
  conflicts: string[];
  /** For each second version among `conflicts`, the concept of which it is one, if that exists. */
  originals: Record<string, string>;
}

/** An edit merged with the version of its concept that is stored now, at `path`. Line ends are line feeds. */
export interface Merge {
  path: string;
  hash: string;
  stored: string;
  parts: MergePart[];
}

/** What a hook tells a conversation at its start. The text is empty when it says nothing. */
export interface Brief {
  text: string;
  muted: boolean;
}

export interface Graph {
  nodes: { path: string; title: string; type: string; orphan?: true }[];
  /** Distinct links between two concepts, by path. */
  edges: { source: string; target: string }[];
  brokenLinks: { from: string; target: string }[];
}

export type LogLine = LogEntry;

export interface HistoryEntry extends ChangeHeader, Partial<Pick<ConceptChange, "path" | "movedFrom">> {
  /** How many files it touched. `files` lists the first few. */
  fileCount: number;
  /** The later change that reversed it. */
  undoneBy?: string;
}

export interface ChangePage extends HistoryEntry {
  edits: { path: string; before: string | null; after: string | null }[];
  /** The files that are no longer as it left them. They stand in the way of an undo. */
  movedOn: string[];
}
