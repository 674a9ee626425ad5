import { readFileSync } from "node:fs";
import { readText } from "@librarian/base/encoding";
import { codeOf, UserError } from "@librarian/base/errors";
import { writePrivately } from "@librarian/base/private-files";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import type { z } from "zod";

/**
 * A JSON file checked against a schema, or undefined when it is absent. Comments, trailing commas and a BOM are fine,
 * and a field that is null counts as absent.
 * An error names the file and the line or field, and never quotes the file, which may hold a key.
 */
export function readJson<T>(file: string, schema: z.ZodType<T>): T | undefined {
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw new UserError(`${file} cannot be read (${codeOf(error)}).`);
  }
  return parseJson(bytes, schema, file);
}

/** Like `readJson`, for the bytes of `file`. */
export function parseJson<T>(bytes: Uint8Array, schema: z.ZodType<T>, file: string): T {
  const text = readText(bytes);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    throw new UserError(`${file}, line ${line}: not valid JSON (${printParseErrorCode(errors[0].error)}).`);
  }
  const withoutNulls = JSON.parse(JSON.stringify(value), (_, inner) => inner ?? undefined);
  return checked(withoutNulls, schema, file);
}

/** The value as the schema gives it, or an error that names `what` and each wrong field. */
export function checked<T>(value: unknown, schema: z.ZodType<T>, what: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) =>
    path.length ? `${path.join(".")}: ${message}` : message,
  );
  throw new UserError(`${what}: ${faults.join("; ")}.`);
}

/** Like `readJson`, for a cache or a status file: one that is damaged counts as absent. */
export function readState<T>(file: string, schema: z.ZodType<T>): T | undefined {
  try {
    return readJson(file, schema);
  } catch {
    return undefined;
  }
}

/** Replaces a JSON file in one step, so that no reader sees half of it. */
export function writeJson(file: string, value: unknown): void {
  writePrivately(file, `${JSON.stringify(value, null, 2)}\n`);
}
