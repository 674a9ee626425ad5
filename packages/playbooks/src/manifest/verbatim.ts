// Any text must come back from the Markdown exactly. What Markdown would swallow or take for structure is written
// as a character reference, which renders as the character itself.

const REFERENCE = /&#x([0-9A-F]{4});/g;
const UNSAFE = /&(?=#x[0-9A-F]{4};)|[^\P{Cc}\n\t]|[\u2028\u2029]/gu;

/** Every character of `text` as a reference. */
export function reference(text: string): string {
  return text.replace(/[\s\S]/g, (unit) => `&#x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")};`);
}

/** Text for a heading or a list item. White space at its ends survives trimming. */
export function protect(text: string): string {
  return text.replace(UNSAFE, reference).replace(/^\s|\s$/g, reference);
}

/** The inverse of `protect`. */
export function restore(text: string): string {
  return text.trim().replace(REFERENCE, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Text for the body under a third-level heading. Its own headings go three levels down. */
export function protectBody(text: string): string {
  return lowerHeadings(protect(text), (opener) => reference(opener.charAt(0)) + opener.slice(1));
}

/** The inverse of `protectBody`. */
export function restoreBody(text: string): string {
  const raised = scan(text).map(({ line, kind }) => (kind === "prose" ? line.replace(/^###(?=#+(\s|$))/, "") : line));
  return restore(raised.join("\n"));
}

/** The text with its headings three levels down, so that they stand under one of ours. */
export function lowerHeadings(text: string, unclosed = (opener: string) => opener): string {
  const lowered = scan(text).map(({ line, kind }) => {
    if (kind === "unclosed") return unclosed(line);
    return kind === "prose" ? line.replace(/^#+(?=\s|$)/, "###$&") : line;
  });
  return lowered.join("\n");
}

export interface Line {
  line: string;
  /** `unclosed` opens a fence that nothing closes; what follows it is prose. */
  kind: "prose" | "code" | "unclosed";
}

/** The lines of a text, each marked as inside or outside a code fence. */
export function scan(text: string): Line[] {
  const lines = text.split("\n").map((line): Line => ({ line, kind: "prose" }));
  for (const [at, opener] of lines.entries()) {
    const fence = opener.kind === "prose" && /^(`{3,}(?=[^`]*$)|~{3,})/.exec(opener.line)?.[0];
    if (!fence) continue;
    const closer = new RegExp(`^ {0,3}${fence}+\\s*$`);
    const end = lines.findIndex(({ line }, later) => later > at && closer.test(line));
    if (end < 0) opener.kind = "unclosed";
    else for (const inside of lines.slice(at, end + 1)) inside.kind = "code";
  }
  return lines;
}
