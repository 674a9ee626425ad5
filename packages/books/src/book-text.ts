import { eolOf, withEol } from "@librarian/base/encoding";
import type { OutlineEntry, PdfText } from "./pdf/types.ts";
import type { Page } from "./types.ts";

const NO_TEXT = "*This page has no text.*";
const PAGE_HEADING = /^Page (\d+)(?: \(printed (.*)\))?$/;
const OUTLINE_ENTRY = /^( *)[*-] (.*), page (\d+)$/gm;

/** The body of a book's concept, read back. */
export interface BookText {
  outline: OutlineEntry[];
  pages: Map<number, Page>;
}

interface Section {
  page: Page;
  start: number;
  end: number;
  /** All that stands between its heading and the next. */
  content: string;
}

/** The body of a book's concept: its outline, then a heading a page. Text goes in a code fence, where it stays text. */
export function printBookText({ outline, pages }: Pick<PdfText, "outline" | "pages">): string {
  const entries = outline.map(
    ({ title, level, page }) => `${"  ".repeat(level - 1)}* ${escaped(title)}, page ${page}\n`,
  );
  const sections = pages.map(({ text, label }, index) => `${pageHeading(index + 1, label)}\n\n${fenced(text)}\n`);
  return [...(entries.length > 0 ? [`## Contents\n\n${entries.join("")}`] : []), ...sections].join("\n");
}

/**
 * Reads a body back, also after a person has corrected it or typed in a page. It skips from fence to fence, which takes
 * milliseconds where a Markdown parser takes a large part of a second.
 */
export function parseBookText(body: string): BookText {
  const { text, sections } = sectionsOf(body);
  const pages = sections.map(({ page }): [number, Page] => [page.number, page]);
  const outline = [...text.slice(0, sections[0]?.start).matchAll(OUTLINE_ENTRY)].map(
    ([, indent = "", title = "", page]) => ({
      title: unescaped(title),
      level: Math.floor(indent.length / 2) + 1,
      page: Number(page),
    }),
  );
  return { outline, pages: new Map(pages) };
}

/** The body with each page as `rewrite` returns it. A page that does not change, and all else, stays as it is written. */
export function rewritePages(body: string, rewrite: (page: Page) => Page): string {
  const { text, sections } = sectionsOf(body);
  const rewritten = sections.map(({ page, start, end, content }) => {
    const { label, text: pageText } = rewrite(page);
    const heading = label === page.label ? text.slice(start, end) : `\n${pageHeading(page.number, label)}`;
    if (pageText === page.text) return heading + content;
    // A page with a person's words outside its fence was read with the fence, and so is written without another.
    const written = content.trim();
    return heading + content.replace(written, () => (written === page.text ? pageText : fenced(pageText)));
  });
  return withEol([text.slice(0, sections[0]?.start), ...rewritten].join("").slice(1), eolOf(body));
}

/** The body after a line break and with plain line ends, and its pages. `start` and `end` are those of a page's heading. */
function sectionsOf(body: string): { text: string; sections: Section[] } {
  const text = `\n${body.includes("\r") ? body.replace(/\r\n?/g, "\n") : body}`;
  const headings: { number: number; label?: string; start: number; end: number }[] = [];
  const marks = /\n(?:(`{3,})[^`\n]*|## (Page .*))$/gm;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const [, fence, heading = ""] = mark;
    const page = pageOfHeading(heading);
    if (page) headings.push({ ...page, start: mark.index, end: marks.lastIndex });
    if (fence) marks.lastIndex = fenceEnd(text, fence, marks.lastIndex);
  }
  const sections = headings.map(({ number, label, start, end }, index) => {
    const content = text.slice(end, headings[index + 1]?.start);
    return { page: { number, label, text: unfenced(content.trim()) }, start, end, content };
  });
  return { text, sections };
}

function pageHeading(number: number, label: string | undefined): string {
  return `## Page ${number}${label ? ` (printed ${escaped(label)})` : ""}`;
}

/** The page that a heading of the concept stands for, if any. */
export function pageOfHeading(heading: string): Omit<Page, "text"> | undefined {
  const [, number, label] = PAGE_HEADING.exec(heading.trim()) ?? [];
  return number ? { number: Number(number), label: label && unescaped(label) } : undefined;
}

/** A passage as the index has it, without the marks that the concept puts around a page. */
export function passageText(passage: string): string {
  return passage === NO_TEXT ? "" : passage.replace(/^`{3,}\r?\n|\r?\n`{3,}$/g, "");
}

/** Where the line that closes a fence ends. For a fence that is never closed, `from`, so later pages are still found. */
function fenceEnd(text: string, fence: string, from: number): number {
  const close = text.indexOf(`\n${fence}`, from);
  return close < 0 ? from : close + 1 + fence.length;
}

function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, ticks) => Math.max(most, ticks.length), 2);
  const fence = "`".repeat(longest + 1);
  return text ? `${fence}\n${text}\n${fence}` : NO_TEXT;
}

function unfenced(section: string): string {
  const [fence] = /^`{3,}(?=\n)/.exec(section) ?? [];
  if (fence && section.endsWith(`\n${fence}`)) return section.slice(fence.length + 1, -fence.length - 1);
  return section === NO_TEXT ? "" : section;
}

/** Keeps a title from reading as a link, HTML, emphasis, a heading or a list. */
function escaped(text: string): string {
  return text.replace(/[\\`*_[\]<>~]|^[#+-]|(?<=^\d+)[.)](?= )/g, "\\$&");
}

function unescaped(text: string): string {
  return text.replace(/\\([!-/:-@[-`{-~])/g, "$1");
}
