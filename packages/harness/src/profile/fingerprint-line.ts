import type { Fingerprints } from "./inherit.ts";

const HEADING = "# librarian-inherited v1";
const LINE = new RegExp(`^${HEADING}\\b(.*)\\r?\\n?`, "m");

/** Fingerprints as a comment line, for files that have no room for a key of ours. */
export function fingerprintLine(fingerprints: Fingerprints): string {
  const entries = Object.entries(fingerprints).map(([name, fingerprint]) => ` ${name}:${fingerprint}`);
  return entries.length > 0 ? `${HEADING}${entries.join("")}\n` : "";
}

/** Takes the fingerprint line, if there is one, out of a file's text. */
export function splitFingerprints(text: string): { fingerprints: Fingerprints; rest: string } {
  const entries = LINE.exec(text)?.[1]?.matchAll(/(\w+):(\w+)/g) ?? [];
  return {
    fingerprints: Object.fromEntries(Array.from(entries, ([, name, fingerprint]) => [name, fingerprint])),
    rest: text.replace(LINE, ""),
  };
}
