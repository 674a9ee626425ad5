import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { instantOf } from "@librarian/okf";
import type { Selection } from "../types.ts";

/** The first and the last instant of a period, in a form that sorts as text. */
export type Period = [first: string, last: string];

/** The period that a selection names, if it names one. A day is a local one, and counts whole. */
export function periodOf({ since, until }: Selection): Period | undefined {
  if (!since?.trim() && !until?.trim()) return undefined;
  const first = since?.trim() ? bound("since", since, "00:00:00") : "0000";
  const last = until?.trim() ? bound("until", until, "23:59:59") : "9999";
  if (first > last) throw new UserError(`since (${since}) is after until (${until}). Swap them.`);
  return [first, last];
}

function bound(name: string, typed: string, timeOfDay: string): string {
  const found = instantOf(typed.trim().replace(/^\d{4}-\d\d-\d\d$/, `$&T${timeOfDay}`));
  if (found) return found;
  const cause = `${name} is ${JSON.stringify(clip(typed, 60))}, which is not a date.`;
  throw new UserError(`${cause} Give a day such as 2026-03-31, or a time such as 2026-03-31T14:00.`);
}
