import { blankCodeAndComments } from "./links.ts";

const TAG = /(?<=^|\s)#([\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}_/-]{0,199})/gu;
/** `#123` is an issue's number, and `#1a2b3c` a colour. */
const NOT_A_TAG = /^(?:[\p{N}/-]+|(?=.*\d)(?:[\da-f]{3}|[\da-f]{6}|[\da-f]{8}))$/iu;

/** The `#tags` in the `prose` spans of a text, without their `#`. One in code, a URL or a word is not a tag. */
export function inlineTags(text: string, prose: [start: number, end: number][]): string[] {
  const spans = prose.map(([from, to]) => text.slice(from, to)).filter((span) => span.includes("#"));
  const tags = spans.flatMap((span) => [...blankCodeAndComments(span).matchAll(TAG)].map(([, tag = ""]) => tag));
  return [...new Set(tags.filter((tag) => !NOT_A_TAG.test(tag)))];
}
