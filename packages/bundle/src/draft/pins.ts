// A pinned note is in every brief, so only a person may pin one beyond the project that an agent works in.
import { keepReviews, type Pin, patchFrontmatter, pinFields } from "@librarian/okf";
import { isSameProject } from "../project.ts";
import type { Entry } from "../types.ts";

/** A concept's text with this pin, or none. A pin changes no meaning, so reviews go on holding. */
export function withPin(text: string, pin: Pin | undefined): string {
  return keepReviews(text, patchFrontmatter(text, pinFields(pin)));
}

/** The pin that an agent which works in `project` can give a note. */
export function agentPin(note: Pick<Entry, "project">, project: string | undefined): Pin {
  return note.project && isSameProject(note.project, project) ? "agent" : "waiting";
}

/**
 * The pin of a concept whose text an agent or a worker has edited, whatever they wrote in its frontmatter. `given` is a
 * pin that the draft set. `project` is where the author works, if they work for a client.
 */
export function pinAfterEdit(before: Entry | null, after: Entry, given?: Pin, project?: string): Pin | undefined {
  if (before?.pin === "person") return "waiting";
  if (!after.pin) return undefined;
  if (given) return given;
  if (before?.pin !== "agent" || !isSameProject(before.project, after.project)) return "waiting";
  return agentPin(after, project ?? after.project);
}

export function waitingPinWarning(path: string): string {
  return `The pin of ${path} has no effect until a person accepts it: librarian pin ${path}`;
}
