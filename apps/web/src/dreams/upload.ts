import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import type { KnowledgeBase } from "@librarian/bundle";
import { fromExport, importPath, readExportJson, type Strategy } from "@librarian/bundle/transfer";
import type { Dreams, Outcome } from "@librarian/memory/dreams";
import type { TemporaryFile } from "../temporary-file.ts";

const CHOICES = "Choose an export (.json) or a Markdown file (.md). For a folder, run `librarian import <folder>`.";

/** Stages an uploaded file as `librarian import` would. `name` is a plain file name, and says which kind it is. */
export async function importUpload(
  { kb, dreams }: { kb: KnowledgeBase; dreams: Dreams },
  file: TemporaryFile,
  { name, strategy }: { name: string; strategy: Strategy },
): Promise<Outcome> {
  if (file.size === 0) throw new UserError(`${name} is empty, so there is nothing to import. ${CHOICES}`);
  if (!/\.md$/i.test(name)) return dreams.import(fromExport(readExport(file, name), name), strategy);
  const folder = mkdtempSync(join(tmpdir(), "librarian-"));
  try {
    await Bun.write(join(folder, name), new Response(file.stream()));
    return await importPath(kb, join(folder, name), { strategy });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function readExport(file: TemporaryFile, name: string): unknown {
  try {
    return readExportJson(file.descriptor);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new UserError(`${name} is not an export: it is not JSON (${error.message}). ${CHOICES}`);
  }
}
