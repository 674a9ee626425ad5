import { existsSync } from "node:fs";
import { messageOf } from "@librarian/base/errors";
import { piecesOf } from "../changes/payloads.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { encodingOf, FileText, printRows } from "../large-json.ts";
import { isConceptPath, isReserved } from "../paths.ts";
import { listFiles, readOrSkip, type Skipped } from "./files.ts";
import { isHandWrittenIndex, isHandWrittenLog, isIndexPath } from "./indexes.ts";

export const SCHEMA_VERSION = "librarian.bundle.v1";

/** Hidden names that are not worth a line in `skipped`: Librarian's own state, Git's and the Finder's. */
const NOT_NOTES = /\/\.(?:librarian|traces|git|gitignore|gitattributes|DS_Store)$/;
const HIDDEN = "It is hidden, so it is not part of the bundle. Copy it by hand.";
const LOG = "It holds words written by hand, but no log is exported. Copy it by hand.";

export interface Exported {
  concepts: number;
  files: number;
  skipped: Skipped[];
}

/**
 * Writes the bundle as `librarian.bundle.v1`, a file at a time. It holds the bundle's lock meanwhile, so that no change
 * is exported in part. `write` must therefore not wait for a slow reader.
 */
export async function exportBundle(kb: KnowledgeBase, write: (text: string) => void): Promise<Exported> {
  if (!existsSync(kb.root)) return writeExport(kb, write);
  let started = false;
  try {
    return await kb.locked(() => {
      started = true;
      return writeExport(kb, write);
    });
  } catch (error) {
    if (started) throw error;
    // The lock cannot be taken on a full or read-only disk, and the export must still work there.
    return writeExport(kb, write);
  }
}

function writeExport(kb: KnowledgeBase, write: (text: string) => void): Exported {
  const { root } = kb;
  const { paths, hidden, skipped } = listFiles(root, kb.exclusions);
  for (const path of hidden) if (!NOT_NOTES.test(path)) skipped.push({ path, reason: HIDDEN });
  const { concepts = [], files = [], indexes = [], logs = [] } = Object.groupBy(paths, listOf);
  const isHandWritten = (path: string): boolean => {
    const bytes = readOrSkip(root, path, skipped);
    if (!bytes) return false;
    return isIndexPath(path) ? isHandWrittenIndex(root, path, bytes) : isHandWrittenLog(path, bytes);
  };
  for (const path of logs.filter(isHandWritten)) skipped.push({ path, reason: LOG });

  const exported = { concepts: 0, files: 0, skipped };
  function* rows(list: string[], counted: "concepts" | "files"): Generator<object> {
    for (const path of list) {
      const row = rowOrSkip(root, path, skipped);
      if (!row) continue;
      exported[counted]++;
      yield row;
    }
  }
  const head = { schemaVersion: SCHEMA_VERSION, exportedAt: kb.now().toISOString() };
  const lists = {
    concepts: rows(concepts, "concepts"),
    files: rows(files, "files"),
    indexes: rows(indexes.filter(isHandWritten), "files"),
    skipped,
  };
  for (const part of printRows(head, lists)) write(part);
  return exported;
}

/** A file as a row of the export. One that cannot be read is added to `skipped`. */
function rowOrSkip(root: string, path: string, skipped: Skipped[]): object | undefined {
  try {
    const pieces = piecesOf(root + path);
    const encoding = encodingOf(pieces);
    return { path, raw: new FileText(pieces, encoding), encoding };
  } catch (error) {
    skipped.push({ path, reason: messageOf(error) });
    return undefined;
  }
}

function listOf(path: string): "concepts" | "files" | "indexes" | "logs" {
  if (isReserved(path)) return isIndexPath(path) ? "indexes" : "logs";
  return isConceptPath(path) ? "concepts" : "files";
}
