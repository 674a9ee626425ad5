// What an inbox note hands on to the concept that it is filed in, whether or not the worker thought of it.
import { agentPin, type Concept, type Draft } from "@librarian/bundle";

/** Gives `concept` the note's pin, and the name of the project that a note for elsewhere came from. */
export function carryPinAndOrigin(note: Concept, concept: Concept, draft: Draft): void {
  const { from_project: origin } = note.frontmatter;
  const isWritten = draft.written.some(({ path }) => path === concept.path);
  if (origin && isWritten && concept.project !== origin) {
    draft.patch(concept.path, { frontmatter: { from_project: origin } }, "Recorded where it came from");
  }
  if (!note.pin || (concept.pin && !isWritten)) return;
  // Without its project, a new concept would be global, and the pin would have to wait.
  const needsProject = note.project && !concept.project && !draft.kb.read(concept.path);
  if (needsProject) draft.patch(concept.path, { frontmatter: { project: note.project } }, "Named its project");
  const target = needsProject ? note : concept;
  draft.setPin(concept.path, note.pin === "agent" ? agentPin(target, note.project) : "waiting");
}
