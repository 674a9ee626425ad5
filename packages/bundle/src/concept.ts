import { readFileSync, type Stats } from "node:fs";
import { type Decoded, decode, EncodingError, editBytes } from "@librarian/base/encoding";
import { codeOf, UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { instant, MAX_CONCEPT_BYTES, type Problem, parseConcept, reservedProse } from "@librarian/okf";
import { isInboxNote, statOf } from "./paths.ts";
import type { Concept, Entry } from "./types.ts";

/** UTF-16 without a byte order mark can be valid UTF-8. It shows as a zero byte between letters. */
const UNMARKED_UTF16 = /\0[^\0]\0[^\0]\0/;

/** Parses a concept's bytes. `modified` dates it when its frontmatter does not. */
export function toConcept(path: string, bytes: Uint8Array, modified = new Date()): Concept {
  const decoded = decode(bytes);
  const { text } = decoded;
  const { meta, ...parsed } = parseConcept(text, path);
  const misread = encodingProblem(decoded);
  if (misread) parsed.problems.push(misread);
  const isCorrection = isInboxNote({ path, types: meta.types }) && parsed.frontmatter.intent === "update";
  const pastDate = meta.datedAt && meta.datedAt <= instant(new Date()) ? meta.datedAt : undefined;
  const date = meta.changedAt ?? pastDate ?? instant(modified);
  return {
    path,
    type: meta.types[0] ?? "",
    date,
    size: bytes.length,
    hash: sha256(bytes),
    ...(misread && !decoded.encoding.bom && { unknownEncoding: true }),
    ...(isCorrection && { correction: true as const }),
    ...meta,
    ...parsed,
    text,
    bytes,
  };
}

/** The warning for a file whose letters may be misread. */
export function encodingProblem({ text, encoding }: Decoded): Problem | undefined {
  const warning = (kind: Problem["kind"], cause: string): Problem => ({
    severity: "warning",
    line: 1,
    message: `${cause} Save it as UTF-8.`,
    kind,
  });
  if (UNMARKED_UTF16.test(text))
    return warning("unreadable", "It holds zero bytes, as UTF-16 without a byte order mark does.");
  if (encoding.charset === "windows-1252")
    return warning("windows-1252", "It is not UTF-8, so it is read as Windows-1252.");
  return encoding.lossy ? warning("unreadable", `It holds bytes that are not ${encoding.charset}.`) : undefined;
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

/** What a person wrote in an `index.md` or a `log.md`, in the shape of a concept. Null when there is nothing. */
export function loadReservedProse(root: string, path: string): Concept | null {
  const stat = statOf(root + path);
  if (!stat?.isFile() || stat.size > MAX_CONCEPT_BYTES) return null;
  const prose = reservedProse(decode(readFileSync(root + path)).text, path);
  return prose === undefined ? null : { ...toConcept(path, Buffer.from(prose), stat.mtime), problems: [] };
}

/** A concept's bytes after a text edit. Throws an `EncodingError` that names it when the edit would damage it. */
export function editConcept({ path, bytes }: Concept, edit: (text: string) => string): Uint8Array {
  const editUnlessWide = (text: string): string => {
    const edited = edit(text);
    if (edited === text || !UNMARKED_UTF16.test(text)) return edited;
    throw new EncodingError("the file holds zero bytes, as UTF-16 without a byte order mark does");
  };
  try {
    return editBytes(bytes, editUnlessWide);
  } catch (error) {
    if (error instanceof EncodingError) error.message = `${path}: ${error.message}`;
    throw error;
  }
}

export function checkSize(path: string, size: number): void {
  if (size <= MAX_CONCEPT_BYTES) return;
  throw new UserError(`${path} is over the limit of ${MAX_CONCEPT_BYTES / 2 ** 20} MiB for a concept. Split it.`);
}
