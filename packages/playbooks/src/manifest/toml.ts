import { withEol } from "@librarian/base/encoding";
import { messageOf, UserError } from "@librarian/base/errors";
import { parse, stringify, TomlError } from "smol-toml";
import { checkManifestSize, type Manifest, toManifest, toObject } from "./manifest.ts";

const MAX_DEPTH = 32;
const ROOT = "gotchas";

/** A header, a string of any of the four kinds, a comment, or anything else that is not blank. */
const TOKEN =
  /^[ \t]*\[\[?[ \t]*(?<header>\w+)[ \t]*\]\]?|"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#(?<comment>.*)|[^\s"'#]+/gm;

/** Reads a manifest's TOML, comments included. `adjust` may mend the data before it is checked. */
export function fromToml(source: string, adjust = (data: Record<string, unknown>): unknown => data): Manifest {
  checkManifestSize(source);
  const whole = withEol(source.replace(/^\uFEFF/, ""));
  // A model may leave its code fence on.
  const text = /^\s*```\w*(\n.*\n)```\s*$/s.exec(whole)?.[1] ?? whole;
  const manifest = toManifest(adjust(parseToml(text)));
  const comments = commentsOf(text);
  return Object.keys(comments).length > 0 ? { ...manifest, comments } : manifest;
}

/** Writes a manifest as TOML, each comment above the section that it came from. */
export function toToml(manifest: Manifest): string {
  const { gotchas, meta, ...lists } = toObject(manifest);
  const blocks = new Map<string, string>();
  if (gotchas) blocks.set(ROOT, `gotchas = [\n${manifest.gotchas.map((text) => `  ${quoted(text)},\n`).join("")}]`);
  if (meta) blocks.set("meta.1", table("[meta]", meta));
  for (const [section, items] of Object.entries(lists)) {
    for (const [at, item] of (items as object[]).entries())
      blocks.set(`${section}.${at + 1}`, table(`[[${section}]]`, item));
  }
  const comments = manifest.comments ?? {};
  const places = [...Object.keys(comments).filter((place) => !blocks.has(place)), ...blocks.keys()];
  const commented = (place: string) =>
    (comments[place] ?? []).flatMap((text) => text.split("\n")).map((line) => `#${line}\n`);
  return `${places.map((place) => `${commented(place).join("")}${blocks.get(place) ?? ""}`.trimEnd()).join("\n\n")}\n`;
}

function parseToml(text: string): Record<string, unknown> {
  try {
    return parse(text, { maxDepth: MAX_DEPTH });
  } catch (error) {
    const place = error instanceof TomlError ? ` at line ${error.line}, column ${error.column}` : "";
    const why = messageOf(error).split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new UserError(`The TOML cannot be read${place}: ${why}. Correct it, or give the manifest as an object.`);
  }
}

/** A comment belongs to the header or the key that follows it, or else to the line that it ends. */
function commentsOf(text: string): Record<string, string[]> {
  const comments: Record<string, string[]> = {};
  const seen = new Map<string, number>();
  let place = ROOT;
  let waiting: string[] = [];
  const settle = () => {
    if (waiting.length > 0) comments[place] = [...(comments[place] ?? []), ...waiting];
    waiting = [];
  };
  for (const token of text.matchAll(TOKEN)) {
    const { header, comment } = token.groups ?? {};
    if (header) {
      seen.set(header, (seen.get(header) ?? 0) + 1);
      place = `${header}.${seen.get(header)}`;
    }
    if (comment !== undefined) waiting.push(comment.trimEnd());
    const startsLine = () => !text.slice(text.lastIndexOf("\n", token.index) + 1, token.index).trim();
    if (comment === undefined || !startsLine()) settle();
  }
  settle();
  return comments;
}

function table(header: string, fields: object): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const value = (item: string | string[]) => (Array.isArray(item) ? `[${item.map(quoted).join(", ")}]` : block(item));
  return [header, ...given.map(([key, item]) => `${key} = ${value(item)}`)].join("\n");
}

/** Text of several lines stays on several lines where TOML allows it without escapes. */
function block(text: string): string {
  const literal = text.includes("\n") && !/'''|'$|[^\P{Cc}\n\t]/u.test(text);
  return literal ? `'''\n${text}'''` : quoted(text);
}

function quoted(text: string): string {
  return stringify({ v: text }).slice("v = ".length).trimEnd();
}
