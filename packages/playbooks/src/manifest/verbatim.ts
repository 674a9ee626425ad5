// Any text must come back from the Markdown exactly. What Markdown would swallow or take for structure is written
// as a character reference, which renders as the character itself.

const REFERENCE = /&#x([0-9A-F]{4});/g;
const UNSAFE = /&(?=#x[0-9A-F]{4};)|[^\P{Cc}\n\t]|[\u2028\u2029]/gu;

/** Every character of `text` as a reference. */
export function toCharacterReferences(text: string): string {
  return text.replace(/[\s\S]/g, (unit) => `&#x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")};`);
}

/** Text for a heading or a list item. White space at its ends survives trimming. */
export function escapeText(text: string): string {
  return text.replace(UNSAFE, toCharacterReferences).replace(/^\s|\s$/g, toCharacterReferences);
}

/** The inverse of `escapeText`. */
export function unescapeText(text: string): string {
  return text.trim().replace(REFERENCE, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Text for the body under a third-level heading. Its own headings go three levels down. */
export function escapeBody(text: string): string {
  return lowerHeadings(escapeText(text), (opener) => toCharacterReferences(opener.charAt(0)) + opener.slice(1));
}

/** The inverse of `escapeBody`. */
export function unescapeBody(text: string): string {
  const raised = classifyLines(text).map(({ line, kind }) =>
    kind === "prose" ? line.replace(/^###(?=#+(\s|$))/, "") : line,
  );
  return unescapeText(raised.join("\n"));
}

/** The text with its headings three levels down, so that they stand under one of ours. */
export function lowerHeadings(text: string, unclosed = (opener: string) => opener): string {
  const lowered = classifyLines(text).map(({ line, kind }) => {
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
export function classifyLines(text: string): Line[] {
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
