import { readFileSync, type Stats } from "node:fs";
import { readText } from "@librarian/base/encoding";
import { codeOf, UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { instant, MAX_CONCEPT_BYTES, parseConcept } from "@librarian/okf";
import { statOf } from "./paths.ts";
import type { Concept, Entry } from "./types.ts";

/** Parses a concept's bytes. `modified` dates it when its frontmatter does not. */
export function toConcept(path: string, bytes: Uint8Array, modified = new Date()): Concept {
  const text = readText(bytes);
  const { meta, ...parsed } = parseConcept(text, path);
  const date = meta.changedAt ?? instant(modified);
  return {
    path,
    type: meta.types[0] ?? "",
    date,
    size: bytes.length,
    hash: sha256(bytes),
    ...meta,
    ...parsed,
    text,
    bytes,
  };
}

export function toEntry({ frontmatter, body, bodyStart, problems, text, bytes, ...entry }: Concept): Entry {
  return entry;
}

/** A concept's entry alone. It is a copy, since a title that is a slice of the text would keep all of that in memory. */
export function entryOf(path: string, bytes: Uint8Array): Entry {
  return JSON.parse(JSON.stringify(toEntry(toConcept(path, bytes))));
}

/** Reads the concept at a located path, or returns null when there is none. */
export function loadConcept(root: string, path: string, stat: Stats | undefined = statOf(root + path)): Concept | null {
  if (!stat?.isFile()) return null;
  checkSize(path, stat.size);
  try {
    return toConcept(path, readFileSync(root + path), stat.mtime);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    if (codeOf(error) === "EACCES") throw new UserError(`${path} may not be read. Check its permissions.`);
    throw error;
  }
}

export function checkSize(path: string, size: number): void {
  if (size <= MAX_CONCEPT_BYTES) return;
  throw new UserError(`${path} is over the limit of ${MAX_CONCEPT_BYTES / 2 ** 20} MiB for a concept. Split it.`);
}
