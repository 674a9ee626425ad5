import { createReadStream, type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { codeOf, UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import glob from "fast-glob";
import { headOf } from "./book-files.ts";
import { MAX_PDF_BYTES, SPLIT_IT } from "./limits.ts";

/** Checks that a path is a PDF that may be added, and returns the SHA-256 of its bytes. */
export async function checkAndHashPdf(path: string): Promise<string> {
  if (!isAbsolute(path) || path.includes("\0")) {
    const remedy = /^https?:/i.test(path) ? "Download the file, then give its full path" : "Give the full path";
    throw new UserError(
      `${JSON.stringify(clip(path, 200))} is not an absolute path. ${remedy}, such as /home/me/book.pdf.`,
    );
  }
  try {
    const stat = statSync(path);
    if (stat.isDirectory())
      throw new UserError(`${path} is a folder. Add its PDFs one by one, or all with \`librarian books add\`.`);
    if (!stat.isFile()) throw new UserError(`${path} is not a regular file. Save the PDF to a file, and add that.`);
    if (stat.size === 0) throw new UserError(`${path} is empty. Download or copy it again.`);
    if (stat.size > MAX_PDF_BYTES) {
      throw new UserError(
        `${path} is too large: ${Math.ceil(stat.size / 2 ** 20)} MiB, and the limit is ${MAX_PDF_BYTES / 2 ** 20} MiB. ${SPLIT_IT}`,
      );
    }
    checkSignature(path);
    const hasher = new Bun.CryptoHasher("sha256");
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hasher.update(chunk);
    return hasher.digest("hex");
  } catch (error) {
    throw toUserError(error, path);
  }
}

/**
 * The PDFs in a folder and those below it, by name, or the path itself when it is not a folder. Hidden files are passed
 * over. `skipped` is told of a folder that cannot be read, or that holds no PDF.
 */
export function pdfsAt(path: string, skipped: (problem: unknown) => void): string[] {
  let found: string[] = [];
  try {
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
    found = isFolder ? pdfsIn(path, skipped) : [path];
  } catch (error) {
    skipped(toUserError(error, path));
  }
  if (found.length === 0) skipped(new UserError(`${path} holds no PDF. Name a file, or another folder.`, "not-found"));
  return found;
}

function pdfsIn(folder: string, skipped: (problem: unknown) => void): string[] {
  const seen = new Set<string>();
  // fast-glob neither notices a loop of symlinks nor says which folders it could not read, so this does both.
  const readOnce = (place: string): Dirent[] => {
    try {
      const real = realpathSync(place);
      if (seen.has(real)) return [];
      seen.add(real);
      const entries = readdirSync(place, { withFileTypes: true });
      const visible = entries.filter(({ name }) => !name.startsWith(".") && name !== "node_modules");
      return visible.sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      skipped(toUserError(error, place));
      return [];
    }
  };
  // `**` matches no line break in a folder's name, but `*` does.
  const matches = glob.sync(["**/*.pdf", "**/*/**/*.pdf"], {
    cwd: folder,
    caseSensitiveMatch: false,
    onlyFiles: false,
    markDirectories: true,
    fs: { readdirSync: readOnce as unknown as glob.FileSystemAdapter["readdirSync"] },
  });
  const files = matches.filter((match) => !match.endsWith("/"));
  const sortKey = (file: string): string => file.replaceAll("/", "\0");
  files.sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
  return files.map((file) => join(folder, file));
}

function checkSignature(path: string): void {
  const head = headOf(path, 1029).toString("latin1");
  if (head.includes("%PDF-") && !head.startsWith("\x1f\x8b")) return;
  const remedy = head.startsWith("\x1f\x8b")
    ? "It is compressed: unpack it with `gunzip -k`"
    : "Convert or print it to PDF";
  throw new UserError(`${path} is not a PDF. ${remedy}, and add the result.`);
}

function toUserError(error: unknown, path: string): unknown {
  const code = codeOf(error) ?? "";
  if (/^(?:ENOENT|ENOTDIR|ELOOP|ENAMETOOLONG)$/.test(code)) {
    return new UserError(
      `There is no file ${clip(path, 500)} on the machine that Librarian runs on. Check the path.`,
      "not-found",
    );
  }
  return /^(?:EACCES|EPERM)$/.test(code) ? new UserError(`${path} may not be read. Check its permissions.`) : error;
}
