import { existsSync } from "node:fs";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { FileText, isText, printRows } from "../large-json.ts";
import { isConceptPath, isReserved } from "../paths.ts";
import { listFiles, readOrSkip, type Skipped } from "./files.ts";

export const SCHEMA_VERSION = "librarian.bundle.v1";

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
  const { paths, skipped } = listFiles(kb.root, kb.exclusions);
  const exported = { concepts: 0, files: 0, skipped };
  function* rows(list: "concepts" | "files"): Generator<{ path: string; raw: FileText; encoding?: "base64" }> {
    for (const path of paths) {
      const belongsIn = isConceptPath(path) ? "concepts" : "files";
      if (isReserved(path) || belongsIn !== list) continue;
      const bytes = readOrSkip(kb.root, path, skipped);
      if (!bytes) continue;
      const encoding = isText(bytes) ? undefined : "base64";
      exported[list]++;
      yield { path, raw: new FileText(() => bytes, encoding), encoding };
    }
  }
  const head = { schemaVersion: SCHEMA_VERSION, exportedAt: kb.now().toISOString() };
  for (const part of printRows(head, { concepts: rows("concepts"), files: rows("files"), skipped })) write(part);
  return exported;
}
