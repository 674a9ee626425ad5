import { blankCodeAndComments } from "./links.ts";
import { tagAt } from "./tag-syntax.ts";

/** The `#tags` in the `prose` spans of a text, without their `#`. One in code, a URL or a word is not a tag. */
export function inlineTags(text: string, prose: [start: number, end: number][]): string[] {
  const spans = prose.map(([from, to]) => text.slice(from, to)).filter((span) => span.includes("#"));
  const tagsIn = (span: string): string[] => [...span.matchAll(/#/g)].flatMap(({ index }) => tagAt(span, index) ?? []);
  return [...new Set(spans.flatMap((span) => tagsIn(blankCodeAndComments(span))))];
}
