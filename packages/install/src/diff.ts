import { basename } from "node:path";
import { readText, withEol } from "@librarian/base/encoding";
import { REDACTED, redact } from "@librarian/base/secrets/redact";
import { type FileEdit, formatOf, parseConfig } from "@librarian/clients/edit";
import { HARNESS_SETTINGS } from "@librarian/harness/backends";
import { structuredPatch } from "diff";

/** Settings of ours that hold no secret. */
const PLAIN_SETTING = new RegExp(`^(BUNDLE_ROOT|BUN_COMMAND|LIBRARIAN_\\w+|${HARNESS_SETTINGS.join("|")})$`);

/** A field of a config file whose value is secret, unless it only refers to a variable. */
const SECRET_FIELD =
  /((?:key|token|secret|password|authorization)["']?\s*[:=]\s*)(?!\s|["']?\$\{)("[^"]*"|'[^']*'|[^,}]+)/gi;

/**
 * An edit as a unified diff that is safe to paste. It has no lines of context, since those are other servers' entries,
 * and the values of keys are left out.
 */
export function diffOf({ file, before, after, mode }: FileEdit): string {
  const text = (bytes?: Uint8Array) => (bytes ? withEol(readText(bytes)) : "");
  const { hunks } = structuredPatch(file, file, text(before), text(after), "", "", { context: 0 });
  const values = [before, after].flatMap((bytes) => passedValues(file, text(bytes)));
  const hide = basename(file) === ".env" ? hideValue : (line: string) => hideKeys(line, values);
  const lines = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines.map((line) => (line.startsWith("\\") ? line : line[0] + hide(line.slice(1)))),
  ]);
  if (lines.length === 0 && before && after) lines.push(`new mode ${mode?.toString(8)}`);
  return [`--- ${before ? file : "/dev/null"}`, `+++ ${after ? file : "/dev/null"}`, ...lines].join("\n");
}

function range(start: number, lines: number): string {
  return `${lines === 0 ? start - 1 : start},${lines}`;
}

/** The values that a config passes to servers and providers as variables or headers, whatever they are named. */
function passedValues(file: string, text: string): string[] {
  const collect = (value: unknown, key: string, passed: boolean): string[] => {
    if (typeof value === "string") return passed && !PLAIN_SETTING.test(key) && /^[^$].{3}/.test(value) ? [value] : [];
    const inner = typeof value === "object" && value !== null ? Object.entries(value) : [];
    return inner.flatMap(([name, item]) => collect(item, name, /^(env|environment)$|headers$/.test(key)));
  };
  try {
    return collect(parseConfig(text, formatOf(file)), "", false);
  } catch {
    // It is a skill or a script, not a config.
    return [];
  }
}

function hideKeys(line: string, values: string[] = []): string {
  const named = line.replace(SECRET_FIELD, `$1${REDACTED}`);
  return redact(values.reduce((rest, value) => rest.replaceAll(value, REDACTED), named)).text;
}

function hideValue(line: string): string {
  const [assignment, name = ""] = /^\s*(?:export\s+)?(\w+)\s*=/.exec(line) ?? [];
  if (assignment) return PLAIN_SETTING.test(name) ? line : assignment + REDACTED;
  return /^\s*(#|$)/.test(line) ? hideKeys(line) : REDACTED;
}
