import { closeSync, openSync, readSync } from "node:fs";
import { posix } from "node:path";
import { decode } from "@librarian/base/encoding";
import { signatureOf } from "@librarian/base/files";
import { reservedFileProblems } from "@librarian/okf";
import { encodingProblem } from "../concept.ts";
import { foldersOf } from "../paths.ts";
import type { FileProblem, Inventory } from "../types.ts";
import { statIfAllowed } from "./file-record.ts";

/** Only this much of a file is checked, so that a long log costs no more than a short one. */
const CHECKED_BYTES = 256 * 1024;

/** Checks a bundle's `index.md` and `log.md` files. Each is read again only when it has changed. */
export class ReservedFileChecks {
  private checked = new Map<string, { signature: string; problems: FileProblem[] }>();

  /** The problems of a bundle's concepts, and then those of these files. */
  allProblems(root: string, { problems, folders }: Inventory): FileProblem[] {
    const withParents = new Set(["/", ...Object.keys(folders).flatMap((folder) => foldersOf(posix.join(folder, "x")))]);
    const paths = [...withParents].flatMap((folder) => [posix.join(folder, "index.md"), posix.join(folder, "log.md")]);
    const earlier = this.checked;
    this.checked = new Map();
    for (const path of paths) {
      const signature = signatureOf(statIfAllowed(root + path));
      if (!signature) continue;
      const known = earlier.get(path);
      this.checked.set(path, known?.signature === signature ? known : { signature, problems: problemsOf(root, path) });
    }
    return [...problems, ...this.checked.values().flatMap((file) => file.problems)];
  }
}

function problemsOf(root: string, path: string): FileProblem[] {
  const bytes = readOpening(root + path);
  if (!bytes) return [];
  const decoded = decode(bytes);
  const problems = reservedFileProblems(decoded.text, path);
  const misread = encodingProblem(decoded);
  if (misread) problems.push({ ...misread, message: `${misread.message} Until then, it may miss new entries.` });
  return problems.map((problem) => ({ path, ...problem }));
}

/** A short file, or the first lines of a long one. Undefined for what is not a readable file. */
function readOpening(file: string): Uint8Array | undefined {
  const stat = statIfAllowed(file);
  if (!stat?.isFile()) return undefined;
  const bytes = Buffer.alloc(Math.min(stat.size, CHECKED_BYTES));
  try {
    const descriptor = openSync(file, "r");
    try {
      readSync(descriptor, bytes);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
  if (stat.size <= CHECKED_BYTES) return bytes;
  // The cut must not split a letter: it falls on a line end, and for UTF-16 on an even byte.
  const lineEnd = bytes.lastIndexOf("\n");
  return bytes.subarray(0, bytes[0] === 0xfe ? lineEnd - 1 : lineEnd);
}
