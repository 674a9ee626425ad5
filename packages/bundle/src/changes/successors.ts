import { notesFiledInto } from "../forgetting/filed-notes.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isConceptPath, isInbox, statOf } from "../paths.ts";
import { readRecordIfWhole } from "./history.ts";

/** The concepts that now hold a note that was moved or filed, however often. There are none for one that was deleted. */
export function successorsOf(kb: KnowledgeBase, gone: string): string[] {
  const paths = new Set([gone]);
  const exists = (path: string): boolean => statOf(kb.root + path) !== undefined;
  for (const path of paths) {
    if (!exists(path)) for (const next of nextPaths(kb, path)) paths.add(next);
  }
  return [...paths].filter(exists);
}

/** Where the last change to a path took its note. */
function nextPaths(kb: KnowledgeBase, path: string): string[] {
  const [last] = kb.history({ path, limit: 1 });
  const record = last && readRecordIfWhole(kb.stateRoot, last.id);
  if (!record) return [];
  const moved = record.edits.find(({ movedFrom }) => movedFrom === path);
  if (moved) return [moved.path];
  const declared = record.edits.find((edit) => edit.path === path)?.filedInto;
  if (declared) return declared;
  const concepts = record.edits.map((edit) => edit.path).filter((other) => isConceptPath(other) && !isInbox(other));
  return concepts.filter((concept) => notesFiledInto(record, (other) => other === concept).includes(path));
}
