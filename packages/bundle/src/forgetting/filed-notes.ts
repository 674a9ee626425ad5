import { readText } from "@librarian/base/encoding";
import { words } from "@librarian/search";
import type { ChangeRecord } from "../changes/history.ts";
import { loadContent } from "../changes/payloads.ts";
import { toConcept } from "../concept.ts";
import { isConceptPath, isInbox } from "../paths.ts";
import type { Content, Edit } from "../types.ts";

/** A note went into the concept whose changed lines hold most of its words, if they hold this share. */
const BEST_SHARE = 0.2;
/** A note with several facts also went into each concept that alone took this share. */
const OWN_SHARE = 0.4;

/**
 * The paths of the inbox notes that a change filed into one concept, which `isConcept` knows by its paths. Words decide
 * where the record does not say, as in the record of a proposal or of an earlier release.
 */
export function notesFiledInto(record: ChangeRecord, isConcept: (path: string) => boolean): string[] {
  const moved = new Set(record.edits.map(({ movedFrom }) => movedFrom));
  const notes = record.edits.filter(({ path, after }) => isInbox(path) && after === null && !moved.has(path));
  const declared = notes.filter(({ filedInto }) => filedInto?.some(isConcept));
  const undeclared = notes.filter(({ filedInto }) => !filedInto);
  return [...declared, ...judgeByWords(record, undeclared, isConcept)].map(({ path }) => path);
}

/** Those of the notes whose words went into the concept. */
function judgeByWords(
  record: ChangeRecord,
  notes: Edit<Content>[],
  isConcept: (path: string) => boolean,
): Edit<Content>[] {
  const concepts = record.edits.filter(({ path }) => isConceptPath(path) && !isInbox(path));
  const ownEdits = concepts.filter(({ path }) => isConcept(path));
  if (notes.length === 0 || ownEdits.length === 0) return [];
  if (record.follows) return notes;

  const own = new Set(ownEdits.flatMap(changedWords));
  const others = concepts.filter(({ path }) => !isConcept(path)).map((edit) => new Set(changedWords(edit)));
  const wentIntoConcept = ({ path, before }: Edit<Content>): boolean => {
    const said = [...new Set(before ? words(toConcept(path, loadContent(before)).body) : [])];
    const taken = said.filter((word) => own.has(word));
    const takenAlone = taken.filter((word) => !others.some((other) => other.has(word)));
    const tookMost = others.every((other) => said.filter((word) => other.has(word)).length <= taken.length);
    return (tookMost && taken.length / said.length >= BEST_SHARE) || takenAlone.length / said.length >= OWN_SHARE;
  };
  return notes.filter(wentIntoConcept);
}

/** The words of the lines that an edit adds or removes. */
function changedWords({ before, after }: Edit<Content>): string[] {
  const linesOf = (version: Content | null): Set<string> =>
    new Set(version ? readText(loadContent(version)).split(/[\r\n]+/) : []);
  return [...linesOf(before).symmetricDifference(linesOf(after))].flatMap((line) => words(line));
}
