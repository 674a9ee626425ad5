import type { IndexData } from "@librarian/search/fixed";
import type { ServedCapability, ServedFile } from "../catalog/served.ts";

export const SNAPSHOT_VERSION = 1;

/** A file's content is UTF-8 text, or else Base64. */
export interface StoredFile extends Pick<ServedFile, "path" | "bytes" | "layer"> {
  encoding: "utf8" | "base64";
  content: string;
}

export interface StoredCapability extends Omit<ServedCapability, "files" | "folder" | "problems" | "personOnly"> {
  files: StoredFile[];
}

/** A catalog and its word index, as plain JSON. */
export interface Snapshot {
  version: typeof SNAPSHOT_VERSION;
  capabilities: StoredCapability[];
  index: IndexData;
}

/** A stored capability as reading and ranking take it. */
export function toServed(stored: StoredCapability): ServedCapability {
  const files = stored.files.map(({ content, encoding, ...file }) => ({
    ...file,
    read: () => Buffer.from(content, encoding),
  }));
  return { ...stored, files, problems: [], personOnly: false };
}
