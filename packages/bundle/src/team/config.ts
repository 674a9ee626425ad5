import { readFileSync } from "node:fs";
import { readText, withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { parse, TomlError } from "smol-toml";
import { foldersOf, isHidden, statOf } from "../paths.ts";

export const CONFIG_FILE = "librarian.toml";
const VERSION = 1;
const KEYS = ["version", "bundle", "docs"];
const MAX_BYTES = 64 * 1024;
const MAX_PATTERNS = 200;
const MAX_PATH_CHARS = 300;
/** The time to match a name doubles with each `{a,b}` in its pattern. */
const MAX_BRACES = 4;

/** What a `librarian.toml` says. Paths start at the repository's root, with no leading slash. */
export interface TeamConfig {
  /** The folder of the team's notes. */
  bundle: string;
  /** Globs of docs. One that starts with `!` leaves files out. */
  docs: string[];
}

/** What is wrong with a `librarian.toml`. */
export class ConfigError extends UserError {
  constructor(
    readonly line: number,
    readonly problem: string,
  ) {
    super(`${CONFIG_FILE}:${line}: ${problem}`);
  }
}

/** The `librarian.toml` at a checkout's root, or undefined when there is none. Throws `ConfigError`. */
export function readConfig(root: string): TeamConfig | undefined {
  const file = `${root}/${CONFIG_FILE}`;
  const stat = statOf(file);
  if (!stat) return undefined;
  if (!stat.isFile()) throw new ConfigError(1, "It is a link or a folder. Make it a plain file.");
  if (stat.size > MAX_BYTES) throw new ConfigError(1, `It is over ${MAX_BYTES / 1024} KiB. Use fewer, wider globs.`);
  return parseConfig(withEol(readText(readFileSync(file))), root);
}

/** Reads the text of the `librarian.toml` of the checkout at `root`. Throws `ConfigError`. */
export function parseConfig(text: string, root: string): TeamConfig {
  const fields = parseToml(text);
  const refuse = (key: string, problem: string): never => {
    const at = text.split("\n").findIndex((line) => line.replace(/^[\s"'[]+/, "").startsWith(key));
    throw new ConfigError(Math.max(at, 0) + 1, problem);
  };
  const { version, bundle, docs = [] } = fields;
  if (typeof version === "number" && version > VERSION) {
    refuse("version", "It was written for a later Librarian. Update this one.");
  }
  const unknown = Object.keys(fields).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) refuse(unknown, `${quoted(unknown)} is not a key. The keys are ${KEYS.join(", ")}.`);
  if (version !== VERSION) refuse("version", `It needs the line \`version = ${VERSION}\`, with no quotes.`);
  if (typeof bundle !== "string")
    return refuse("bundle", 'It needs a folder for the notes, as in `bundle = "memory"`.');
  const patterns = [docs].flat();
  if (!patterns.every((pattern) => typeof pattern === "string") || patterns.length > MAX_PATTERNS) {
    return refuse("docs", `\`docs\` must be a list of up to ${MAX_PATTERNS} globs, as in \`docs = ["docs/**/*.md"]\`.`);
  }

  const folderFault = pathFault(bundle) ?? notesFolderFault(root, tidy(bundle));
  if (folderFault) refuse("bundle", `The folder ${quoted(bundle)} ${folderFault}`);
  for (const pattern of patterns) {
    const fault = pathFault(pattern.replace(/^!/, "")) ?? globFault(pattern);
    if (fault) refuse("docs", `The glob ${quoted(pattern)} ${fault}`);
  }
  const tidyGlob = (glob: string): string => (glob.startsWith("!") ? `!${tidy(glob.slice(1))}` : tidy(glob));
  return { bundle: tidy(bundle), docs: patterns.map(tidyGlob) };
}

export function printConfig({ bundle, docs }: TeamConfig): string {
  return `# This repository's shared memory, for Librarian. Run \`librarian trust\` once in each clone.
version = ${VERSION}

# The folder of the team's notes.
bundle = ${JSON.stringify(bundle)}

# Docs that are searched where they lie, and never written.
docs = [${docs.map((glob) => JSON.stringify(glob)).join(", ")}]
`;
}

function parseToml(text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const line = text.split("\n")[error.line - 1] ?? "";
    const remedy = line.includes("\u00a0") ? "Retype its no-break space" : 'Write `key = "text"`, in straight quotes';
    throw new ConfigError(error.line, `It is not valid TOML: ${cause}. ${remedy}.`);
  }
}

/** Why a folder or a glob cannot be used, as the end of a sentence. */
function pathFault(path: string): string | undefined {
  const names = tidy(path).split("/");
  if (/^(?:[/~]|[a-z]:|\$)/i.test(path.trim()) || names.includes("..")) {
    return "points outside the repository. Give a path from its root, such as docs/adr.";
  }
  if (/[\\\p{Cc}]/u.test(path)) return "holds a backslash or a control character. Separate folders with /.";
  if (names[0] === "") return "is empty or names the whole repository. Name a folder in it.";
  if (names.some(isHidden)) return "is in a hidden folder or node_modules, which Librarian never reads. Move it.";
  if (path.length > MAX_PATH_CHARS || names.some((name) => Buffer.byteLength(name) > 255)) {
    return `is too long (255 bytes a name, ${MAX_PATH_CHARS} characters in all).`;
  }
  return undefined;
}

function notesFolderFault(root: string, folder: string): string | undefined {
  if (/[*?]/.test(folder)) return "is a glob. Name one folder, and put globs in `docs`.";
  const topDown = foldersOf(`/${folder}/note.md`).reverse().slice(1);
  const isBlocked = topDown.some((path) => statOf(root + path)?.isDirectory() === false);
  return isBlocked ? "is a file or a symbolic link, or lies behind one. Name a real folder." : undefined;
}

function globFault(glob: string): string | undefined {
  if (/\{[^}]*\//.test(glob)) return "has a / between braces. Write one glob for each folder.";
  return glob.split("{").length - 1 > MAX_BRACES ? `has over ${MAX_BRACES} pairs of braces. Split it.` : undefined;
}

function tidy(path: string): string {
  const names = path.trim().normalize("NFC").split("/");
  return names.filter((name) => name !== "" && name !== ".").join("/");
}

function quoted(text: string): string {
  return JSON.stringify(clip(text, 80));
}
