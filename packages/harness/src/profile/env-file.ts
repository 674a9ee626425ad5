import { withEol } from "@librarian/base/encoding";
import type { ProfileFile } from "../types.ts";
import { profileFile, readProfileFile } from "./files.ts";
import { fingerprintLine, splitFingerprints } from "./fingerprint-line.ts";
import { inherit } from "./inherit.ts";
import { isUsedBy } from "./provider-variables.ts";

/** One assignment. Its value stays as written, quotes and all, because each harness has its own grammar for values. */
const ENTRY = /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*((?:"(?:\\[\s\S]|[^"\\])*"|'[^']*')?.*)\n?/gm;

/** In Hermes this file overrides the environment, so these would leak a token or undo the launch's isolation. */
const FORBIDDEN = /^(AUTH_TOKEN|MCP_TOKEN|LIBRARIAN_\w+|HERMES_(HOME|SAFE_MODE|IGNORE_RULES|TUI_\w+))$/;

/** What decides which variables a worker needs. */
interface ModelNeeds {
  providers: string[];
  /** The text of the worker's model settings. A variable that they name is needed too. */
  settings: string;
}

/** The worker's `.env`: its own lines as they are, and what it needs from the user's files, of which the later wins. */
export function planEnvFile(path: string, userPaths: string[], { providers, settings }: ModelNeeds): ProfileFile {
  const all = userPaths.flatMap((userPath) => entriesOf(readLines(userPath)));
  const named = new Set(settings.match(/\w+/g));
  const wanted = ([name]: Entry) => (isUsedBy(providers, name) || named.has(name)) && !FORBIDDEN.test(name);
  // A value can refer only to an earlier variable.
  for (const entry of all.toReversed()) {
    if (wanted(entry)) for (const [, name = ""] of entry[1].matchAll(/\$\{?(\w+)/g)) named.add(name);
  }

  const { fingerprints: last, rest } = splitFingerprints(readLines(path));
  const { follow, fingerprints } = inherit(
    Object.fromEntries(all.filter(wanted)),
    Object.fromEntries(entriesOf(rest)),
    last,
  );
  const own = rest.replace(ENTRY, (entry, name) => (Object.hasOwn(follow, name) || FORBIDDEN.test(name) ? "" : entry));
  const copied = Object.entries(follow).map(([name, value]) => (value ? `${name}=${value}\n` : ""));
  const breaches = entriesOf(rest).flatMap(([name]) => (FORBIDDEN.test(name) ? [name] : []));
  return profileFile(path, `${fingerprintLine(fingerprints)}${copied.join("")}${own}`, breaches);
}

type Entry = [name: string, value: string];

function entriesOf(text: string): Entry[] {
  return Array.from(text.matchAll(ENTRY), ([, name = "", value = ""]) => [name, value.trimEnd()]);
}

function readLines(path: string): string {
  return withEol(readProfileFile(path) ?? "");
}
