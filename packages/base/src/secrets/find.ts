import { findByFormat } from "./by-format.ts";
import { findByName } from "./by-name.ts";
import type { Secret, Span } from "./types.ts";

export type { Secret };

/** The keys, tokens and passwords in a text, in order. It takes time in proportion to the text's length. */
export function findSecrets(text: string): Secret[] {
  const spans = joinOverlaps([...findByName(text), ...findByFormat(text)]);
  let line = 1;
  let counted = 0;
  return spans.map((span) => {
    line += text.slice(counted, span.start).match(/\r\n?|\n/g)?.length ?? 0;
    counted = span.start;
    return { ...span, line, value: text.slice(span.start, span.end) };
  });
}

/** The text with each of these secrets, which were found in it, replaced by what `replacement` gives for its value. */
export function replaceSecrets(text: string, secrets: Secret[], replacement: (value: string) => string): string {
  let result = "";
  let copied = 0;
  for (const { start, end, value } of secrets) {
    result += text.slice(copied, start) + replacement(value);
    copied = end;
  }
  return result + text.slice(copied);
}

function joinOverlaps(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else joined.push({ ...span });
  }
  return joined;
}
