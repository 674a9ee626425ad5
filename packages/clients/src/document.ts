import { readFileSync, statSync } from "node:fs";
import { decode } from "@librarian/base/encoding";
import { codeOf, UserError } from "@librarian/base/errors";
import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { parseDocument } from "yaml";

/** JSON always allows comments and trailing commas. */
export type Format = "json" | "toml" | "yaml";

/** An object of a parsed config file. */
export type Table = Record<string, unknown>;

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** The value at a path of keys, if there is one. */
export function valueAt(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isTable(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);
}

/** The table at a path of keys, or an empty one. */
export function tableAt(value: unknown, ...path: string[]): Table {
  const found = valueAt(value, ...path);
  return isTable(found) ? found : {};
}

/** The strings of the list at a path of keys. A lone string counts as a list of one. */
export function stringsAt(value: unknown, ...path: string[]): string[] {
  return [valueAt(value, ...path)].flat().filter((item) => typeof item === "string");
}

/** The format that a file's name implies. */
export function formatOf(file: string): Format {
  if (/\.toml$/i.test(file)) return "toml";
  return /\.ya?ml$/i.test(file) ? "yaml" : "json";
}

/** The bytes of a regular file, or undefined where there is no file. */
export function readBytes(file: string): Uint8Array | undefined {
  try {
    if (!statSync(file).isFile()) throw new UserError("it is not a regular file");
    return readFileSync(file);
  } catch (error) {
    const code = codeOf(error);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw code ? new UserError(`it cannot be read (${code})`) : error;
  }
}

/** The text of a file in any common encoding, or undefined where there is no file. */
export function readText(file: string): string | undefined {
  const bytes = readBytes(file);
  return bytes && decode(bytes).text;
}

/** Parses a config file. An error gives the line but never quotes it, since it may hold a key. */
export function parseConfig(text: string, format: Format): Table {
  const value = { json: readJson, toml: readToml, yaml: readYaml }[format](text) ?? {};
  if (!isTable(value)) throw new UserError("its top level is not an object");
  return value;
}

function readJson(text: string): unknown {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw syntaxError("JSON", lineAt(text, errors[0].offset), printParseErrorCode(errors[0].error));
  return tree && getNodeValue(tree);
}

function readToml(text: string): unknown {
  try {
    return parseToml(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    throw error instanceof TomlError ? syntaxError("TOML", error.line, `column ${error.column}`) : error;
  }
}

function readYaml(text: string): unknown {
  // Like the harnesses' own parsers, let the last of two equal keys win.
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), {
    merge: true,
    uniqueKeys: false,
    logLevel: "silent",
  });
  const [error] = document.errors;
  if (error) throw syntaxError("YAML", lineAt(text, error.pos[0]), error.code);
  try {
    return document.toJS();
  } catch {
    throw new UserError("its YAML aliases cannot be resolved");
  }
}

function syntaxError(format: string, line: number, detail: string): UserError {
  return new UserError(`line ${line} is not valid ${format} (${detail})`);
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
