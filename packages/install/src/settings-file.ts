import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { eolOf, withEol } from "@librarian/base/encoding";
import { messageOf, UserError } from "@librarian/base/errors";
import { applyEdit, type FileEdit, planEdit, readText } from "@librarian/clients/edit";

/** Settings by name. In a change, undefined removes one. */
export type Values = Record<string, string | undefined>;

const QUOTES = ["'", '"', "`"];
const HEADING = "# Librarian's settings. A variable in the environment wins over its line here.\n";

export function settingsFile(home: string): string {
  return join(home, ".env");
}

/** What the settings file holds, without the environment. */
export function storedSettings(home: string): Values {
  return parseEnv(withEol(readText(settingsFile(home)) ?? "")) as Values;
}

export function freshToken(): string {
  return randomBytes(32).toString("base64url");
}

/** Makes `LIBRARIAN_HOME`, for its owner alone, unless it exists. */
export function makeHome(home: string): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw cannotCreate(home, error);
  }
}

/** Creates the settings file with a fresh `AUTH_TOKEN`, and returns the token. An existing file is left as it is. */
export function ensureSettingsFile(home: string): string | undefined {
  if (existsSync(settingsFile(home))) return undefined;
  const AUTH_TOKEN = freshToken();
  makeHome(home);
  try {
    applyEdit(planSettings(home, { AUTH_TOKEN }) as FileEdit);
  } catch (error) {
    throw cannotCreate(settingsFile(home), error);
  }
  return AUTH_TOKEN;
}

/** Plans these changes to the settings file, which is for its owner alone. Other lines keep their bytes. */
export function planSettings(home: string, changes: Values): FileEdit | undefined {
  const change = (text = HEADING) => Object.entries(changes).reduce((result, entry) => assign(result, ...entry), text);
  return planEdit(settingsFile(home), change, 0o600);
}

function assign(text: string, name: string, value: string | undefined): string {
  const before = parseEnv(text);
  if (before[name] === value) return text;
  const lead = `^([ \\t]*(?:export[ \\t]+)?${name}[ \\t]*=[ \\t]*)`;
  const line = new RegExp(`${lead}(?:"[^"]*"|'[^']*'|\`[^\`]*\`|[^#\\r\\n]*?)([ \\t]*(?:#.*)?(?:\\r?\\n|$))`, "gm");
  const eol = eolOf(text);
  // Quotes have no escapes here, so take the first spelling that reads back right.
  const isPlain = value === undefined || /^[\w@%+=:,./-]*$/.test(value);
  const spellings = isPlain ? ["", ...QUOTES] : QUOTES;
  for (const quote of spellings) {
    const written = `${quote}${value}${quote}`;
    const result =
      name in before
        ? text.replace(line, (_line, start, end) => (value === undefined ? "" : start + written + end))
        : `${text}${text === "" || text.endsWith("\n") ? "" : eol}${name}=${written}${eol}`;
    if (Bun.deepEquals({ ...parseEnv(result) }, { ...before, [name]: value })) return result;
  }
  throw new UserError(`the value of ${name} cannot be written in it`);
}

function cannotCreate(path: string, error: unknown): UserError {
  return new UserError(
    `Cannot create ${path}: ${messageOf(error)}. Set LIBRARIAN_HOME to a folder that you can write to.`,
  );
}
