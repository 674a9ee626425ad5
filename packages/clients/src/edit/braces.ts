import { eolOf } from "@librarian/base/encoding";
import { indentAt, lineStart, type Span, splice } from "./splice.ts";

/** `{ a, b }` in any format: a JSON object, a YAML flow mapping or a TOML inline table. The span holds both braces. */
export interface Braces extends Span {
  members: Span[];
}

/** White space and comments, then a comma. */
const COMMA = /^(?:\s|\/\/[^\n]*\n|#[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/;

/** Whether the members stand on lines of their own. */
export function isSpread(text: string, braces: Braces): boolean {
  return text.slice(braces.start, braces.members.at(-1)?.start ?? braces.end).includes("\n");
}

/** Adds a last member. With `indent`, it gets a line of its own, under any comment that ends the line before. */
export function addMember(text: string, braces: Braces, member: string, indent?: string): string {
  const last = braces.members.at(-1);
  const trailingComma = last && commaAfter(text, last, braces) !== undefined;
  const eol = eolOf(text);
  let at = text.slice(0, braces.end - 1).trimEnd().length;
  let added = (last ? " " : "") + member;
  if (indent !== undefined) {
    const closesLine = last || text.slice(at, braces.end).includes("\n");
    added = eol + indent + member + (closesLine ? "" : eol + indentAt(text, braces.start));
  } else if (last && !trailingComma) at = last.end;
  const longer = splice(text, at, at, trailingComma ? `${added},` : added);
  return last && !trailingComma ? splice(longer, last.end, last.end, ",") : longer;
}

/** Removes a member with its comma. Comments beside it stay. */
export function removeMember(text: string, braces: Braces, index: number): string {
  const member = braces.members[index] as Span;
  const previous = braces.members[index - 1];
  const ownComma = commaAfter(text, member, braces);
  const comma = ownComma ?? (previous && commaAfter(text, previous, braces));

  let result = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  const wholeLine = /^[ \t]*\r?\n/.test(result.slice(member.end));
  const lead = result.slice(lineStart(result, member.start), member.start);
  const opensLine = lead.trim() === "";
  const spaceBefore = opensLine ? /\r?\n[ \t]*$/ : / *$/;
  const keepsIndent = opensLine && !wholeLine;
  const start = keepsIndent ? member.start : result.slice(0, member.start).replace(spaceBefore, "").length;
  result = splice(result, start, member.end);
  if (ownComma === undefined && comma !== undefined) result = splice(result, comma, comma + 1);

  const close = braces.end - 1 - (text.length - result.length);
  return result.slice(braces.start + 1, close).trim() === "" ? splice(result, braces.start + 1, close) : result;
}

function commaAfter(text: string, member: Span, braces: Braces): number | undefined {
  const gap = COMMA.exec(text.slice(member.end, braces.end))?.[0];
  return gap === undefined ? undefined : member.end + gap.length - 1;
}

/** Adds a member in the layout of those that are there. */
export function appendMember(text: string, braces: Braces, member: string): string {
  const last = braces.members.at(-1);
  return addMember(text, braces, member, last && isSpread(text, braces) ? indentAt(text, last.start) : undefined);
}
