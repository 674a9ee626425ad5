import { eolOf, withEol } from "@librarian/base/encoding";
import { findBlock } from "./frontmatter.ts";
import { findHeading, outline } from "./outline.ts";

/** Replaces what stands under one heading, subsections included. The heading and the spacing around stay. */
export function replaceSection(text: string, name: string, content: string): string {
  const heading = findHeading(outline(text, findBlock(text)?.bodyStart).headings, name);
  const [repeated] = outline(content).headings;
  const repeatsHeading = repeated?.text === heading.text && !content.slice(0, repeated.start).trim();
  return replaceBetween(
    text,
    heading.contentStart,
    heading.end,
    repeatsHeading ? content.slice(repeated.contentStart) : content,
  );
}

/** Replaces everything after the frontmatter. */
export function replaceBody(text: string, body: string): string {
  return replaceBetween(text, findBlock(text)?.bodyStart ?? 0, text.length, body);
}

/** Adds a paragraph or a section at the end. */
export function appendText(text: string, addition: string): string {
  const eol = eolOf(text);
  const trailingSpace = text.slice(text.trimEnd().length);
  const breaks = withEol(trailingSpace).split("\n").length - 1;
  const gap = text ? eol.repeat(Math.max(0, 2 - breaks)) : "";
  return text + gap + withEol(trimLines(addition), eol) + (breaks > 0 || !text ? eol : "");
}

function replaceBetween(text: string, start: number, end: number, content: string): string {
  const eol = eolOf(text);
  const old = text.slice(start, end);
  const fresh = withEol(trimLines(content), eol);
  if (!old.trim()) {
    const blankLine = /[\r\n]/.test(text.charAt(start - 1)) ? eol : eol + eol;
    const lead = start === 0 ? "" : blankLine;
    return text.slice(0, start) + lead + fresh + (end < text.length ? eol + eol : eol) + text.slice(end);
  }
  const lead = /^\s*[\r\n]/.exec(old)?.[0] ?? "";
  return text.slice(0, start) + lead + fresh + old.slice(old.trimEnd().length) + text.slice(end);
}

/** Without blank lines at either end. The first line keeps its indentation. */
function trimLines(text: string): string {
  return text.replace(/^\s*[\r\n]/, "").trimEnd();
}
