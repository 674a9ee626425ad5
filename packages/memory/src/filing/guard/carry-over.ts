// What goes from a note to the concept that takes it, whether or not the worker thought of it.

import { localDay } from "@librarian/base/day";
import { agentPin, type Concept, type Draft, isInbox } from "@librarian/bundle";
import { type Fields, listOf } from "@librarian/okf";

/** Gives a concept this project, or none. */
export function setProject(draft: Draft, concept: Concept, project: string | undefined): void {
  if (concept.project === project) return;
  draft.patch(concept.path, { frontmatter: { project: project ?? null } }, "Kept its project");
}

/** Copies a note's sources, origin, pin and `replaces` to the concept at `path`, and quotes these sentences in it. */
export function carryOver(draft: Draft, note: Concept, path: string, quote: string[]): void {
  const concept = draft.peek(path);
  if (!concept) return;
  draft.markRead(concept, "part");
  const { sources, replaces } = concept.frontmatter;

  const cited = new Set([concept, ...draft.written].flatMap((one) => listOf(one.frontmatter.sources).map(resourceOf)));
  const uncited = listOf(note.frontmatter.sources).filter((entry) => !cited.has(resourceOf(entry)));
  const newSources = uncited.filter((entry) => resourceOf(entry) !== path);
  // A concept that already said it is left as it is, so that it keeps its date and its reviews.
  if (newSources.length > 0 && draft.written.some((written) => written.path === path)) {
    draft.patch(path, { frontmatter: { sources: [...listOf(sources), ...newSources] } }, "Cited its sources");
  }

  const named = listOf(note.frontmatter.replaces).map(String);
  const replaced = named.filter((old) => old !== path && !isInbox(old) && !listOf(replaces).includes(old));
  if (replaced.length > 0) {
    draft.patch(path, { frontmatter: { replaces: [...listOf(replaces), ...replaced] } }, "Named what it replaces");
  }

  if (quote.length > 0) {
    const lines = quote.flatMap((sentence) => sentence.split(/\r?\n/)).map((line) => `> ${line}`.trimEnd());
    draft.patch(path, { append: `As noted on ${localDay(note.date)}:\n\n${lines.join("\n")}` }, "Quoted the note");
  }
  carryPinAndOrigin(draft, note, concept);
}

/** The origin is the project that a note for elsewhere came from. */
function carryPinAndOrigin(draft: Draft, note: Concept, concept: Concept): void {
  const { from_project: origin } = note.frontmatter;
  const isWritten = draft.written.some(({ path }) => path === concept.path);
  if (origin && isWritten && concept.project !== origin) {
    draft.patch(concept.path, { frontmatter: { from_project: origin } }, "Recorded where it came from");
  }
  if (!note.pin || (concept.pin && !isWritten)) return;
  draft.setPin(concept.path, note.pin === "agent" ? agentPin(concept, note.project) : "waiting");
}

function resourceOf(entry: unknown): unknown {
  return (entry as Fields | null)?.resource ?? entry;
}
