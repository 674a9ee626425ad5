import { oneLine } from "@librarian/base/text";
import type { LabelRange, OutlineEntry, Page } from "./types.ts";

/** The level that holds the chapters: the first, or the second when the outline has a single top entry. */
export function chapterLevel(outline: OutlineEntry[]): number {
  const single = outline.filter(({ level }) => level === 1).length === 1;
  return single && outline.length > 2 ? 2 : 1;
}

export function countChapters(outline: OutlineEntry[]): number {
  const level = chapterLevel(outline);
  return outline.filter((entry) => entry.level === level).length;
}

/**
 * The chapter and section that a place in a page belongs to, as `Chapter > Section`. `offset` is the place in the page's
 * text. An entry that starts on this very page counts from the line that holds its title.
 */
export function chapterAt(outline: OutlineEntry[], page: Page, offset: number): string | undefined {
  const level = chapterLevel(outline);
  const begun = (entry: OutlineEntry): boolean =>
    entry.page < page.number || (entry.page === page.number && titleOffset(page.text, entry.title) <= offset);
  // An outline need not be in page order, so take the entry that began last.
  const latest = (entries: OutlineEntry[]): OutlineEntry | undefined =>
    entries
      .filter(begun)
      .sort((a, b) => a.page - b.page)
      .at(-1);
  const chapter = latest(outline.filter((entry) => entry.level === level));
  if (!chapter) return undefined;
  const below = outline.slice(outline.indexOf(chapter) + 1);
  const end = below.findIndex((entry) => entry.level <= level);
  const section = latest(below.slice(0, end < 0 ? undefined : end).filter((entry) => entry.level === level + 1));
  return section ? `${chapter.title} > ${section.title}` : chapter.title;
}

/** Where a title's line starts. One that is not found, or that only a running head precedes, starts the page. */
function titleOffset(text: string, title: string): number {
  const wanted = oneLine(title).toLowerCase();
  for (const line of text.matchAll(/^.+$/gm)) {
    const words = oneLine(line[0]).toLowerCase();
    const numbered = words.endsWith(` ${wanted}`) && /^(?:\S+ )?[\w.]*[\d.]$/.test(words.slice(0, -wanted.length - 1));
    if (words === wanted || numbered) {
      return text.slice(0, line.index).trim().split(/\n+/).length <= 2 ? 0 : line.index;
    }
  }
  return 0;
}

/** The printed numbers of a book, in as few ranges as possible. */
export function labelRanges(pages: Iterable<Page>): LabelRange[] {
  const ranges: LabelRange[] = [];
  for (const { number, label } of pages) {
    if (!label) continue;
    const range = ranges.at(-1);
    if (range?.to === number - 1 && follows(range.last, label)) Object.assign(range, { to: number, last: label });
    else ranges.push({ from: number, to: number, first: label, last: label });
  }
  return ranges;
}

function follows(previous: string, label: string): boolean {
  const roman = /^(?:[ivxlc]+|[IVXLC]+)$/;
  if (roman.test(previous) && roman.test(label)) return true;
  return label !== previous && label === previous.replace(/\d+$/, (digits) => `${Number(digits) + 1}`);
}
