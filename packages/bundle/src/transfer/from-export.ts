import { UserError } from "@librarian/base/errors";
import { z } from "zod";
import { LARGE_BYTES } from "../changes/payloads.ts";
import { readLargeJson, StoredString } from "../large-json.ts";
import { isConceptPath, isReserved } from "../paths.ts";
import { SCHEMA_VERSION } from "./export.ts";
import { checkFileSize, describeFiles } from "./files.ts";
import type { ImportedFile, ImportSource } from "./import.ts";

const exportSchema = z.object({
  schemaVersion: z.literal(SCHEMA_VERSION),
  concepts: z.array(z.unknown()),
  files: z.array(z.unknown()).optional(),
  indexes: z.array(z.unknown()).default([]),
  skipped: z.array(z.object({ path: z.string() })).default([]),
});
const fileSchema = z.object({
  path: z.string(),
  raw: z.union([z.string(), z.instanceof(StoredString)], "expected a string"),
  encoding: z.enum(["base64", "utf-8"]).optional(),
});
type ExportedFile = z.infer<typeof fileSchema>;

/** The most that an export may hold besides the contents of its files. */
const MAX_LIST_BYTES = 32 * 2 ** 20;

/** Parses an open file that holds an export, and leaves the contents of its files on disk. Keep it open meanwhile. */
export function readExportJson(descriptor: number): unknown {
  return readLargeJson(descriptor, ["raw"], MAX_LIST_BYTES);
}

/** A `librarian.bundle.v1` value, parsed whole or by `readExportJson`, as a source. */
export function fromExport(value: unknown, name = "the export"): ImportSource {
  const { concepts, files, indexes, skipped } = parse(exportSchema, value, []);
  const skippedPaths = new Set(skipped.map(({ path }) => path));
  const wasSkipped = (path: string): boolean =>
    path !== "" && (skippedPaths.has(path) || wasSkipped(path.slice(0, path.lastIndexOf("/"))));
  function* read(lists: Record<string, unknown[]>): Generator<ImportedFile> {
    for (const [list, items] of Object.entries(lists)) {
      for (const [at, item] of items.entries()) {
        const file = parse(fileSchema, item, [list, at]);
        const { path } = file;
        if (list === "concepts" && !isConceptPath(path) && !isReserved(path)) {
          throw new UserError(`${path} is among the concepts but does not end in .md. List it under "files".`);
        }
        yield toImportedFile(file);
      }
    }
  }
  return {
    name,
    files: read({ concepts, files: files ?? [] }),
    indexes: read({ indexes }),
    // An export with no `files` list holds concepts only, so it must not delete attachments.
    mayDelete: (path) => (files !== undefined || isConceptPath(path)) && !wasSkipped(path),
    notes: skippedPaths.size
      ? [`The export left out ${describeFiles([...skippedPaths])}. Its "skipped" list says why.`]
      : [],
  };
}

/** A file's content. A large one is decoded only as its pieces are taken. */
function toImportedFile(file: ExportedFile): ImportedFile {
  const { path, raw } = file;
  const isLarge = raw instanceof StoredString && raw.size >= LARGE_BYTES;
  return isLarge ? { path, pieces: decodePieces(file) } : { path, bytes: Buffer.concat([...decodePieces(file)]) };
}

function* decodePieces({ path, raw, encoding }: ExportedFile): Generator<Uint8Array> {
  const invalid = (): UserError =>
    new UserError(`The content of ${path} is not valid ${encoding ?? "Unicode"}. Export the bundle again.`);
  let length = 0;
  // Base64 is decoded four letters at a time, and those left over wait for the next piece.
  let leftOver = "";
  try {
    for (const piece of raw instanceof StoredString ? raw.pieces() : [raw]) {
      const text = leftOver + piece;
      const whole = encoding === "base64" ? text.slice(0, text.length - (text.length % 4)) : text;
      leftOver = text.slice(whole.length);
      const bytes = Buffer.from(whole, encoding);
      if (encoding === "base64" ? bytes.toString("base64") !== whole : !whole.isWellFormed()) throw invalid();
      length += bytes.length;
      checkFileSize(path, length);
      yield bytes;
    }
  } catch (error) {
    throw error instanceof SyntaxError ? invalid() : error;
  }
  if (leftOver) throw invalid();
}

function parse<T>(schema: z.ZodType<T>, value: unknown, at: (string | number)[]): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  const where = [...at, ...(issue?.path ?? [])].join(".") || "the top level";
  throw new UserError(`This is not a ${SCHEMA_VERSION} export (${where}: ${issue?.message}). Export the bundle again.`);
}
