import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { eolOf, withEol } from "@librarian/base/encoding";
import { parseEnvFile } from "@librarian/base/env-file";
import { messageOf, UserError } from "@librarian/base/errors";
import { privateRoot } from "@librarian/base/private-files";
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
  return parseEnvFile(withEol(readText(settingsFile(home)) ?? "")) as Values;
}

function freshToken(): string {
  return randomBytes(32).toString("base64url");
}

/** Makes `LIBRARIAN_HOME`, or closes it to other accounts. */
export function makeHome(home: string): void {
  try {
    privateRoot(home);
  } catch (error) {
    throw cannotCreate(home, error);
  }
}

/**
 * Fresh values for the HTTP tokens that `settings` does not name. A blank token is a person's choice and stays, and a
 * blank `AUTH_TOKEN` asks for a read-only service that needs no token at all.
 */
export function missingTokens(settings: Values): Values {
  if (settings.AUTH_TOKEN?.trim() === "") return {};
  const missing = ["AUTH_TOKEN", "MCP_TOKEN"].filter((name) => settings[name] === undefined);
  return Object.fromEntries(missing.map((name) => [name, freshToken()]));
}

/** Stores the tokens that neither the settings file nor the environment names, and returns their names. */
export function ensureTokens(home: string, environment: Values): string[] {
  // As for every setting, an unexpanded `${NAME}` is no value, and a blank in the environment yields to the file.
  const named = Object.entries(environment).filter(([name, value]) => value !== `\${${name}}`);
  const given = named.filter(([, value]) => value?.trim());
  const tokens = missingTokens(Object.fromEntries([...named, ...Object.entries(storedSettings(home)), ...given]));
  if (Object.keys(tokens).length === 0) return [];
  makeHome(home);
  try {
    applyEdit(planSettings(home, tokens) as FileEdit);
  } catch (error) {
    throw cannotCreate(settingsFile(home), error);
  }
  return Object.keys(tokens);
}

/** Plans these changes to the settings file, which is for its owner alone. Other lines keep their bytes. */
export function planSettings(home: string, changes: Values): FileEdit | undefined {
  const change = (text = HEADING) => Object.entries(changes).reduce((result, entry) => assign(result, ...entry), text);
  return planEdit(settingsFile(home), change, 0o600);
}

function assign(text: string, name: string, value: string | undefined): string {
  const before = parseEnvFile(text);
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
    if (Bun.deepEquals({ ...parseEnvFile(result) }, { ...before, [name]: value })) return result;
  }
  throw new UserError(`the value of ${name} cannot be written in it`);
}

function cannotCreate(path: string, error: unknown): UserError {
  return new UserError(
    `Cannot create ${path}: ${messageOf(error)}. Set LIBRARIAN_HOME to a folder that you can write to.`,
  );
}
