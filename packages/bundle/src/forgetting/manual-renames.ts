import { readBytes } from "@librarian/base/files";
import { readRecordIfWhole } from "../changes/history.ts";
import { loadContent } from "../changes/payloads.ts";
import { toConcept } from "../concept.ts";
import { isConceptPath, statOf } from "../paths.ts";
import type { ChangeHeader, Concept, Content, Edit } from "../types.ts";

/** How much of the start of two bodies is compared, to tell whether they are versions of one concept. */
const OPENING_CHARS = 200;

/**
 * The names that a concept had before a person renamed it: missing files whose last recorded version matches it.
 * `history` is newest first.
 */
export function namesBeforeManualRename(root: string, path: string, history: ChangeHeader[]): string[] {
  const editsOf = (id: string): Edit<Content>[] => readRecordIfWhole(root, id)?.edits ?? [];
  const oldest = history.findLast(({ files }) => files.some((file) => file.path === path));
  const first = oldest && editsOf(oldest.id).find((edit) => edit.path === path)?.before;
  const versions = [readBytes(root + path), first].flatMap((one) => (one ? toConcept("", loadContent(one)) : []));
  const lastTouched = new Map(history.toReversed().flatMap(({ id, files }) => files.map((file) => [file.path, id])));
  const isMissing = (name: string, id: string): boolean =>
    lastTouched.get(name) === id && isConceptPath(name) && !statOf(root + name);
  // A record is read once, however many of its files are missing: an import's may hold thousands.
  return history
    .filter(({ id, files }) => files.some((file) => file.action !== "delete" && isMissing(file.path, id)))
    .flatMap(({ id }) =>
      editsOf(id).flatMap(({ path: name, after }) => {
        const recorded = after && isMissing(name, id) && toConcept("", loadContent(after));
        return recorded && versions.some((version) => isVersionOf(recorded, version)) ? [name] : [];
      }),
    );
}

/** True for the same bytes, or for the same title, date and opening, which most hand edits leave as they are. */
function isVersionOf(old: Concept, now: Concept): boolean {
  if (old.hash === now.hash) return true;
  if (old.title === "" || old.title !== now.title) return false;
  if (!old.changedAt || old.changedAt !== now.changedAt) return false;
  return now.body.trim().startsWith(old.body.trim().slice(0, OPENING_CHARS));
}
