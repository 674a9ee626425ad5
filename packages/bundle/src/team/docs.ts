import { instant, outline, type Problem } from "@librarian/okf";
import type { Concept } from "../types.ts";
import type { Team } from "./team.ts";

/** A decision record states its status and date near its top. */
const HEAD_CHARS = 3000;
const NO_LONGER_HOLDS = /^\W*(?:superseded|superceded|deprecated|rejected|obsolete|withdrawn|replaced|abandoned)\b/im;
const NOT_YET_DECIDED = /^\W*(?:proposed|draft)\b/im;

/**
 * A file of a checkout, read as docs and decision records are written. Where OKF's fields are missing, its first
 * heading is its title, and its status and date come from frontmatter, a `Status` heading, or a line such as `Date: …`.
 */
export function withDocFields(team: Team, concept: Concept): Concept {
  const { frontmatter, body, changedAt } = concept;
  const head = body.slice(0, HEAD_CHARS);
  const { headings } = outline(head);
  const stated = (name: string): string => {
    const field = Object.entries(frontmatter).find(([key]) => key.toLowerCase() === name)?.[1];
    if (field !== undefined || concept.type) return String(field ?? "");
    const section = headings.find(({ text }) => text.replace(/\W/g, "").toLowerCase() === name);
    if (section) return head.slice(section.contentStart, section.end);
    return new RegExp(`^[-*_|# \\t]*${name}[*_ \\t]*[:|](.*)`, "im").exec(head)?.[1] ?? "";
  };
  const status = stated("status");
  const day = /\d{4}-\d\d-\d\d/.exec(`${stated("date")} ${status}`)?.[0];
  // Noon is the same day in nearly every time zone.
  const date = new Date(`${day}T12:00:00Z`);
  const heading = "title" in frontmatter ? undefined : headings.find(({ level }) => level === 1)?.text;
  return {
    ...concept,
    problems: team.isNote(concept.path) ? concept.problems : concept.problems.filter(makesUnreadable),
    title: heading || concept.title,
    status: statusOf(status) ?? concept.status,
    date: changedAt || Number.isNaN(date.getTime()) ? concept.date : instant(date),
  };
}

/** Whether a problem is one even for a file that need not follow OKF. */
export function makesUnreadable({ message }: Problem): boolean {
  return /conflict markers|cannot be read/.test(message);
}

function statusOf(stated: string): Concept["status"] | undefined {
  if (NO_LONGER_HOLDS.test(stated)) return "deprecated";
  return NOT_YET_DECIDED.test(stated) && !/\baccepted\b/i.test(stated) ? "draft" : undefined;
}
