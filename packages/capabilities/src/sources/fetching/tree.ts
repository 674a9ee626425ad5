import type { Provenance } from "../../catalog/records.ts";

/** A file that a source offers. One with `refused` is reported but never read. */
export interface TreeEntry {
  path: string;
  bytes: number;
  /** Its Git blob id, when that is known without reading it. */
  sha?: string;
  refused?: string;
}

/** One repository at one commit, or one folder, in which capabilities are looked for. */
export interface Tree {
  /** The default namespace, and the slug of a skill that sits at the top. */
  name: string;
  origin: Pick<Provenance, "type" | "repository" | "ref" | "commit" | "revision" | "discoverySource">;
  entries: TreeEntry[];
  /** The bytes of these entries, in their order. */
  read(entries: TreeEntry[]): Promise<Uint8Array[]>;
  /** Where a person can look at a path. */
  urlOf(path: string): string | undefined;
}
