import { withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import type { Token } from "markdown-it";
import { parsers } from "./parsers.ts";

/** A heading of a Markdown text. All positions are offsets in that text. */
export interface Heading {
  level: number;
  text: string;
  start: number;
  /** Just after the heading's own line. */
  contentStart: number;
  /** Where its section ends, subsections included. */
  end: number;
}

export interface Outline {
  headings: Heading[];
  /** The spans that are neither code blocks nor blank, where links count. */
  prose: [start: number, end: number][];
  /** The spans of fenced code. */
  code: [start: number, end: number][];
}

/** The text under one heading, without its subsections. */
export interface Section {
  heading: string;
  text: string;
  offset: number;
}

const PROSE = new Set(["inline", "reference_definition", "html_block"]);

/** The structure of a Markdown text, whose body starts at `from`. A `#` line in code or a quote is not a heading. */
export function outline(text: string, from = 0): Outline {
  const body = text.slice(from);
  const lineStarts = [from];
  for (const end of body.matchAll(/\r\n|\r|\n/g)) lineStarts.push(from + end.index + end[0].length);
  const offsetOf = (line: number): number => lineStarts[line] ?? text.length;
  const tokens: Token[] = [];
  const { markdown } = parsers();
  markdown.block.parse(body.includes("\r") ? withEol(body) : body, markdown, {}, tokens);

  const result: Outline = { headings: [], prose: [], code: [] };
  const open: Heading[] = [];
  tokens.forEach((token, i) => {
    if (!token.map) return;
    const start = offsetOf(token.map[0]);
    const end = offsetOf(token.map[1]);
    if (PROSE.has(token.type)) result.prose.push([start, end]);
    if (token.type === "fence") result.code.push([start, end]);
    if (token.type !== "heading_open" || token.level !== 0) return;
    const level = Number(token.tag.slice(1));
    const title = (tokens[i + 1]?.content ?? "").replace(/\s+/g, " ");
    const heading = { level, text: title, start, contentStart: end, end: text.length };
    while ((open.at(-1)?.level ?? 0) >= level) {
      const closed = open.pop() as Heading;
      closed.end = start;
    }
    open.push(heading);
    result.headings.push(heading);
  });
  return result;
}

/** Cuts a text at each heading. The part before the first one has the heading "". */
export function sections(text: string, headings: Heading[], from = 0): Section[] {
  const lead = { heading: "", text: text.slice(from, headings[0]?.start), offset: from };
  const rest = headings.map((heading, i) => ({
    heading: heading.text,
    text: text.slice(heading.contentStart, headings[i + 1]?.start),
    offset: heading.contentStart,
  }));
  return lead.text.trim() ? [lead, ...rest] : rest;
}

/**
 * The one heading called `name`, in any case. `## Name` picks a level, `Parent > Name` a place, and `Name (2)` the
 * second of that name. No match, or several, is an error that lists the headings.
 */
export function findHeading(headings: Heading[], name: string): Heading {
  const matches = headingsNamed(headings, name);
  if (matches.length === 1) return matches[0] as Heading;
  const [, stem, number] = /^(.*) \((\d+)\)$/s.exec(name.trim()) ?? [];
  const numbered = stem && headingsNamed(headings, stem)[Number(number) - 1];
  if (numbered) return numbered;
  const list = clip(headings.map((heading) => `${"#".repeat(heading.level)} ${heading.text}`).join("\n"), 3000);
  const cause = matches.length
    ? `The heading "${name}" occurs ${matches.length} times. Name one by its number, as "${name} (1)" or "${name} (2)".`
    : `There is no heading "${clip(name, 200)}".`;
  throw new UserError(`${cause} ${list ? `The headings are:\n${list}` : "The text has no headings."}`, "not-found");
}

function headingsNamed(headings: Heading[], name: string): Heading[] {
  const fold = (text: string): string => text.normalize("NFC").trim().toLowerCase();
  const [, marks, wanted = ""] = /^(?:(#{1,6})\s+)?(.*)$/s.exec(fold(name)) ?? [];
  const parentOf = (child: Heading): Heading | undefined =>
    headings.findLast((heading) => heading.start < child.start && heading.level < child.level);
  const named = headings.filter(
    (heading) =>
      fold(heading.text) === wanted ||
      (wanted.endsWith(` > ${fold(heading.text)}`) && wanted === fold(`${parentOf(heading)?.text} > ${heading.text}`)),
  );
  return named.length > 1 && marks ? named.filter((heading) => heading.level === marks.length) : named;
}
