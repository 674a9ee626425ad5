import { UserError } from "@librarian/base/errors";
import { z } from "zod";
import { loadRow } from "../large-json.ts";
import { isConceptPath, isReserved } from "../paths.ts";
import { SCHEMA_VERSION } from "./export.ts";
import { describeFiles } from "./files.ts";
import type { ImportSource } from "./import.ts";

const exportSchema = z.object({
  schemaVersion: z.literal(SCHEMA_VERSION),
  concepts: z.array(z.unknown()),
  files: z.array(z.unknown()).optional(),
  skipped: z.array(z.preprocess(loadRow, z.object({ path: z.string() }))).default([]),
});
const fileSchema = z.object({ path: z.string(), raw: z.string(), encoding: z.enum(["base64", "utf-8"]).optional() });

/** A `librarian.bundle.v1` value, parsed whole or by `readRows`, as a source. */
export function fromExport(value: unknown, name = "the export"): ImportSource {
  const { concepts, files, skipped } = parse(exportSchema, value, []);
  const skippedPaths = new Set(skipped.map(({ path }) => path));
  const wasSkipped = (path: string): boolean =>
    path !== "" && (skippedPaths.has(path) || wasSkipped(path.slice(0, path.lastIndexOf("/"))));
  function* read(): Generator<{ path: string; bytes: Uint8Array }> {
    for (const [list, items] of Object.entries({ concepts, files: files ?? [] })) {
      for (const [at, item] of items.entries()) {
        const { path, raw, encoding } = parse(fileSchema, loadRow(item), [list, at]);
        if (list === "concepts" && !isConceptPath(path) && !isReserved(path)) {
          throw new UserError(`${path} is among the concepts but does not end in .md. List it under "files".`);
        }
        const bytes = Buffer.from(raw, encoding);
        if (encoding === "base64" ? bytes.toString("base64") !== raw : !raw.isWellFormed()) {
          throw new UserError(`The content of ${path} is not valid ${encoding ?? "Unicode"}. Export the bundle again.`);
        }
        yield { path, bytes };
      }
    }
  }
  return {
    name,
    files: read(),
    // An export with no `files` list holds concepts only, so it must not delete attachments.
    mayDelete: (path) => (files !== undefined || isConceptPath(path)) && !wasSkipped(path),
    notes: skippedPaths.size
      ? [`The export left out ${describeFiles([...skippedPaths])}. Its "skipped" list says why.`]
      : [],
  };
}

function parse<T>(schema: z.ZodType<T>, value: unknown, at: (string | number)[]): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  const where = [...at, ...(issue?.path ?? [])].join(".") || "the top level";
  throw new UserError(`This is not a ${SCHEMA_VERSION} export (${where}: ${issue?.message}). Export the bundle again.`);
}
