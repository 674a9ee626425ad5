import type { Manifest } from "./manifest/manifest.ts";

/** The concept types of playbooks, tool lists and notes. Files are found by type, wherever in the bundle they are. */
export const TYPES = { playbook: "MCP Playbook", tools: "MCP Tools", note: "MCP Note" } as const;

/** The `format` in each file's frontmatter. */
export const FORMAT = 1;

export const NOTE_KINDS = ["workflow", "arg_shape", "behavior", "error_pattern", "tip", "example"] as const;
export const NOTE_BASES = ["observed", "inferred"] as const;

/** One argument of a tool. A nested one has a path for a name: `edits[].oldText`. */
export interface Argument {
  name: string;
  /** Such as `string`, `integer | null` or `object[]`. Empty when an agent supplied the list. */
  type: string;
  /** For a nested argument: required once its parent is given. */
  required: boolean;
  description: string;
  /** The allowed values, as JSON. */
  values?: string[];
  /** As JSON. */
  default?: string;
}

export interface Tool {
  name: string;
  description: string;
  arguments: Argument[];
  /** Its arguments are unknown, so an empty `arguments` does not mean that it takes none. */
  unrecorded?: boolean;
  /** What a person wrote under the tool's heading. */
  remarks?: string;
}

export interface ToolList {
  /** Only a probed list is known to be exact. */
  source: "probed" | "seeded" | "imported";
  summary?: string;
  category?: string;
  /** The project whose own config the probed server came from, with `~` for the home folder. */
  probedIn?: string;
  /** What the server says of itself. */
  instructions?: string;
  /** What a person wrote above the first tool. */
  remarks?: string;
  tools: Tool[];
}

export interface Note {
  kind: (typeof NOTE_KINDS)[number];
  basis: (typeof NOTE_BASES)[number];
  claim: string;
  tool?: string;
  topic?: string;
  tags: string[];
  filedAt?: string;
  /** Why it may no longer hold. */
  stale?: string;
  /** A person marked it `status: deprecated`. */
  deprecated?: boolean;
}

/** Something read from the bundle, with the bytes that an edit of it must start from. */
export type Stored<T> = T & { path: string; bytes: Uint8Array };

/** All that the bundle holds on one server. */
export interface Server {
  name: string;
  playbook?: Stored<{ manifest: Manifest }>;
  list?: Stored<ToolList>;
  /** Newest first. */
  notes: Stored<Note>[];
}

/** A server, with its status in the clients' configs. */
export interface ListedServer extends Server {
  /** The clients that list it. */
  clients: string[];
  /** Why its tool list is missing or may be old. */
  problem?: string;
}
