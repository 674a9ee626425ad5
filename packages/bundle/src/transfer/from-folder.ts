import { posix } from "node:path";
import { decode, encode, readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { readBytes } from "@librarian/base/files";
import { isCredentialFile } from "@librarian/base/secrets/credential-files";
import { redact } from "@librarian/base/secrets/redact";
import { linkedPath, readFrontmatter } from "@librarian/okf";
import { linkName, linksIn } from "../links.ts";
import { isConceptPath, isReserved, normalizePath } from "../paths.ts";
import { describeFiles, listFiles, readOrSkip, type Skipped } from "./files.ts";
import type { ImportSource } from "./import.ts";

export interface FolderOptions {
  /** The bundle folder to import into. The default is the root. */
  into?: string;
  /** Leave what looks like a key or a password as it is. */
  keepSecrets?: boolean;
}

/** A folder's Markdown files, or `only` one of them, and the attachments that they link to or embed. */
export function fromFolder(folder: string, { into = "/", keepSecrets }: FolderOptions, only?: string): ImportSource {
  const prefix = normalizePath(into).replace(/\/$/, "");
  const { paths, skipped } = only ? { paths: [`/${only}`], skipped: [] as Skipped[] } : listFiles(folder);
  const markdown = paths.filter((path) => /\.md$/i.test(path));
  if (markdown.length === 0) throw new UserError(`${folder} holds no Markdown (.md) files. Name another folder.`);
  const index = readText(readBytes(`${folder}/index.md`) ?? new Uint8Array());
  const isBundle = "okf_version" in readFrontmatter(index).fields || (index.includes("](") && isGeneratedIndex(index));
  const notes: string[] = [];

  function* read(): Generator<{ path: string; bytes: Uint8Array }> {
    const linkedNames = new Set<string>();
    const renamed: string[] = [];
    const redacted: string[] = [];
    const indexesAndLogs: string[] = [];
    for (const path of markdown) {
      const bytes = readOrSkip(folder, path, skipped);
      if (!bytes) continue;
      const { text, encoding } = decode(bytes);
      for (const { target } of linksIn(text, 0)) linkedNames.add(linkName(linkedPath(target, path)));
      if (isReserved(path) && !only && (isBundle || isGeneratedIndex(text))) {
        indexesAndLogs.push(path);
        continue;
      }
      const clean = keepSecrets ? text : redact(text).text;
      if (clean !== text && encoding.lossy) {
        skipped.push({ path, reason: "its secret cannot be redacted without harm to other bytes. Save it as UTF-8." });
        continue;
      }
      if (clean !== text) redacted.push(path);
      if (isReserved(path)) renamed.push(path);
      yield { path: prefix + avoidReservedName(path), bytes: clean === text ? bytes : encode(clean, encoding) };
    }
    const others = Object.groupBy(
      paths.filter((path) => !/\.md$/i.test(path)),
      (path) => (linkedNames.has(linkName(path)) ? "attached" : "loose"),
    );
    for (const path of others.attached ?? []) {
      if (isCredentialFile(path)) {
        skipped.push({
          path,
          reason: "Its name is that of a file that holds credentials. Copy it by hand if it is not.",
        });
        continue;
      }
      const bytes = readOrSkip(folder, path, skipped);
      if (bytes) yield { path: prefix + path, bytes };
    }
    if (redacted.length) notes.push(`Secrets were redacted in ${describeFiles(redacted)}.`);
    if (renamed.length)
      notes.push(`Librarian keeps index.md and log.md itself, so "-imported" was added to ${describeFiles(renamed)}.`);
    if (indexesAndLogs.length)
      notes.push(`Left out, as Librarian writes its own indexes and log: ${describeFiles(indexesAndLogs)}.`);
    if (others.loose) notes.push(`Left out, as no note links to them: ${describeFiles(others.loose)}.`);
    notes.push(...skipped.slice(0, 20).map(({ path, reason }) => `Left out ${path}: ${reason}`));
    if (skipped.length > 20) notes.push(`Also left out: ${describeFiles(skipped.slice(20).map(({ path }) => path))}.`);
  }
  const mayDelete = (path: string): boolean =>
    isConceptPath(path) &&
    path.startsWith(`${prefix}/`) &&
    !skipped.some((left) => `${path}/`.startsWith(`${prefix}${left.path}/`));
  return {
    name: only ?? `the folder ${posix.basename(folder)}`,
    files: read(),
    notes,
    mayDelete: only ? undefined : mayDelete,
  };
}

/** An index of nothing but headings and entries, as OKF writes them. */
function isGeneratedIndex(text: string): boolean {
  return text.split("\n").every((line) => /^(?:\s*$|#{1,6}\s|\s*[-*] \[[^\]]*\]\([^)]*\)\s*(?:$|- ))/.test(line));
}

function avoidReservedName(path: string): string {
  return isReserved(path) ? path.replace(/\.md$/i, "-imported.md") : path;
}
