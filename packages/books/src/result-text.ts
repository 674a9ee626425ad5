import { clip, oneLine, plural } from "@librarian/base/text";
import { meaningNote } from "@librarian/search";
import { stemOf } from "./book-fields.ts";
import { chapterLevel } from "./outline.ts";
import type { Added, Book, BookResults, Contents, Page, Reading, Reread } from "./types.ts";

// The text of results, the same for the MCP tools and the command line.

const MAX_RANGES = 30;
const SEARCH_MODES = {
  used: "Search is by words and meaning.",
  partial: "Search is by words, and by meaning once the pages are embedded.",
  off: "Search is by words alone.",
  unavailable: "Search is by words alone until the embedding model is ready.",
};

/** "page 2", "pages 2, 5-9". */
export function pageList(numbers: number[]): string {
  const ranges: [number, number][] = [];
  for (const number of numbers) {
    const last = ranges.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else ranges.push([number, number]);
  }
  const texts = ranges.map(([from, to]) => rangeText(from, to));
  return `${numbers.length === 1 ? "page" : "pages"} ${joinFirst(texts, ", ")}`;
}

export function listText(books: Book[]): string {
  if (books.length === 0) return "The library is empty.";
  return `${plural(books.length, "book")}, by book_id, the last added or read first:\n${books.map((book) => `${book.id}: ${summaryOf(book)}`).join("\n")}`;
}

export function searchModeText(meaning: BookResults["meaning"]): string {
  return SEARCH_MODES[meaning];
}

export function resultsText({ hits, meaning, elsewhere }: BookResults): string {
  const entries = hits.map(({ book, page, label, chapter, text }, index) => {
    const source = [label && `printed page ${label}`, nameOf(book), chapter && clip(chapter, 160)].filter(Boolean);
    return `${index + 1}. ${book.id} p.${page}\n   ${source.join(" | ")}\n   ${text}`;
  });
  const none = elsewhere
    ? "No page matches there, but other books in the library do."
    : "No page matches. Try other words.";
  return [...(hits.length > 0 ? entries : [none]), meaningNote(meaning)].filter(Boolean).join("\n\n");
}

export function readingText({ book, pages, until }: Reading): string {
  const parts = pages.map((page) => {
    const chapter = page.chapter ? ` | ${clip(page.chapter, 160)}` : "";
    return `--- ${book.id} ${pageName(page)}${chapter} ---\n${page.text || "[This page has no text. It is blank or only an image.]"}`;
  });
  const next = (pages.at(-1)?.number ?? until) + 1;
  if (next <= until)
    parts.push(
      `[Left out for length: ${next === until ? "page" : "pages"} ${rangeText(next, until)}. Continue with page ${next}.]`,
    );
  return [`${nameOf(book)}, ${plural(book.pages, "page")}`, ...parts].join("\n\n");
}

/** `depth` is how many levels to show, counted from the chapters. */
export function contentsText({ book, outline, labels, blank }: Contents, depth = 1): string {
  const deepest = chapterLevel(outline) + depth - 1;
  const shown = outline.filter(({ level }) => level <= deepest);
  const printed = labels.map(
    ({ from, to, first, last }) => `p.${rangeText(from, to)} as ${first === last ? first : `${first} to ${last}`}`,
  );
  return [
    `${book.id}: ${summaryOf(book)}`,
    printed.length > 0 && `Printed page numbers: ${joinFirst(printed, "; ")}.`,
    blank.length > 0 && `No text on ${pageList(blank)}.`,
    outline.length === 0 && "The PDF has no outline. Its first pages may hold a table of contents.",
    ...shown.map(
      ({ title, level, page, label }) => `${"  ".repeat(level - 1)}${title}: ${pageName({ number: page, label })}`,
    ),
    shown.length < outline.length &&
      `[${plural(outline.length - shown.length, "section")} below these. Ask with depth ${depth + 1}.]`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function addedText({ book, outcome, blank, warnings }: Added): string {
  const opening = {
    added: "Added",
    known: "Already in the library:",
    updated: "Already in the library, now listed as",
  }[outcome];
  return [
    `${opening} ${summaryOf(book)}`,
    `book_id: ${book.id}`,
    ...(blank.length > 0 ? [`No text on ${pageList(blank)}: blank, or only an image, which search cannot see.`] : []),
    ...warnings,
  ].join("\n");
}

export function rereadText({ book, change, changed, kept, knowsCorrections, warnings }: Reread): string {
  if (!change) return `${book.id} needs no new reading.`;
  const outcome = changed.length > 0 ? `${pageList(changed)} changed` : "no page changed";
  const keptText = knowsCorrections
    ? `Your corrections and redactions are kept on ${pageList(kept)}.`
    : `The PDF still reads otherwise on ${pageList(kept)}. This copy's history does not show what was corrected by hand, so those words stay. If none was, remove the book and add it again.`;
  return [
    `Read ${book.id} again: ${outcome}. \`librarian undo ${change}\` takes it back.`,
    ...(kept.length > 0 ? [keptText] : []),
    ...warnings,
  ].join("\n");
}

function summaryOf(book: Book): string {
  return [
    nameOf(book),
    plural(book.pages, "page"),
    book.chapters > 0 ? plural(book.chapters, "chapter") : "no outline",
    book.shelf && `shelf ${book.shelf}`,
    book.lastPage && `last read p.${book.lastPage}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function nameOf({ title, file }: Book): string {
  if (!file) return clip(title, 120);
  return title === stemOf(file) ? clip(oneLine(file), 120) : `${clip(title, 120)} (${clip(oneLine(file), 80)})`;
}

function pageName({ number, label }: Omit<Page, "text">): string {
  return `p.${number}${label ? ` (printed ${label})` : ""}`;
}

function rangeText(from: number, to: number): string {
  return from === to ? `${from}` : `${from}-${to}`;
}

function joinFirst(items: string[], separator: string): string {
  const more = items.length - MAX_RANGES;
  return items.slice(0, MAX_RANGES).join(separator) + (more > 0 ? ` and ${more} more` : "");
}
