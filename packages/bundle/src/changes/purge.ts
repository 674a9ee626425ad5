import { rmSync } from "node:fs";
import { posix } from "node:path";
import { editBytes, readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { readBytes, sameBytes } from "@librarian/base/files";
import { findLinks, linkedPath, removeLogEntries, toHref } from "@librarian/okf";
import { toConcept } from "../concept.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isInbox, isReserved, locateConcept, STATE, statOf } from "../paths.ts";
import { forgetInProposals } from "../proposals/index.ts";
import type { ChangeHeader, Concept, Edit } from "../types.ts";
import { actionOf, type ChangeRecord, headers, printRecord, readRecord, recordPath } from "./history.ts";
import { unlistingEdits } from "./index-and-log-edits.ts";

const OPENING_CHARS = 200;

export interface Purged {
  path: string;
  /** The path, the names that the concept had before, and the inbox notes that went into it. */
  paths: string[];
  deleted: boolean;
  changes: number;
  proposals: number;
  /** Concepts that still link to it. Their own words are left alone. */
  linkedFrom: string[];
  warnings: string[];
}

/** Deletes a concept and takes it out of `index.md`, `log.md`, history, proposals and the caches, leaving no record. */
export async function purge(kb: KnowledgeBase, input: string): Promise<Purged> {
  const { root } = kb;
  const path = locateConcept(root, input);
  const linkedFrom = [...new Set((await kb.links(path)).map(({ from }) => from))].filter((from) => from !== path);
  return kb.locked(async (commit) => {
    const history = [...headers(root)];
    const paths = pathsOf(kb, path, history);
    const before = readBytes(root + path);
    const holdsIt = (edit: Edit): boolean => paths.includes(edit.path) || listsAny(edit, paths);
    const touching = history
      .filter(({ files }) => files.some((file) => paths.includes(file.path) || isReserved(file.path)))
      .map(({ id }) => readRecord(root, id))
      .filter(({ edits }) => edits.some(holdsIt));
    const proposals = forgetInProposals(root, paths);
    if (!before && touching.length + proposals.length === 0) {
      throw new UserError(
        `There is no concept ${path}, and no record of one. Find it with \`librarian search\`.`,
        "not-found",
      );
    }
    const deletion = before ? [{ path, before, after: null }] : [];
    const alongside = [
      ...deletion,
      ...unlistingEdits(
        root,
        paths.filter((name) => name === path || !statOf(root + name)),
      ),
      ...logEdit(root, paths),
      ...touching.map((record) => recordEdit(root, record, holdsIt)),
      ...proposals,
    ];
    const { warnings } = await commit({ actor: "librarian", summary: "Forgot a concept", edits: [] }, { alongside });
    kb.rescan();
    rmSync(`${root}${STATE}/cache`, { recursive: true, force: true });
    return {
      path,
      paths,
      deleted: before !== null,
      changes: touching.length,
      proposals: proposals.length,
      linkedFrom,
      warnings,
    };
  });
}

/** Follows a concept back through its moves, to the notes that were filed into it. `history` is newest first. */
function pathsOf(kb: KnowledgeBase, path: string, history: ChangeHeader[]): string[] {
  const paths = new Set([path, ...namesByHand(kb, path, history)]);
  for (const { id, files } of history) {
    const own = files.filter((file) => paths.has(file.path) && file.action !== "delete" && !isInbox(file.path));
    if (own.length === 0) continue;
    for (const file of files) if (file.action === "delete" && isInbox(file.path)) paths.add(file.path);
    for (const edit of readRecord(kb.root, id).edits)
      if (edit.movedFrom && paths.has(edit.path)) paths.add(edit.movedFrom);
  }
  return [...paths];
}

/** The vanished files that a person has renamed to `path`: their last recorded version is one of this concept's. */
function namesByHand(kb: KnowledgeBase, path: string, history: ChangeHeader[]): string[] {
  const oldest = history.findLast(({ files }) => files.some((file) => file.path === path));
  const first = oldest && readRecord(kb.root, oldest.id).edits.find((edit) => edit.path === path)?.before;
  const versions = [readBytes(kb.root + path), first].flatMap((bytes) => (bytes ? toConcept("", bytes) : []));
  const lastTouched = new Map(history.toReversed().flatMap(({ id, files }) => files.map((file) => [file.path, id])));
  const isVanished = (name: string, id: string): boolean => lastTouched.get(name) === id && !statOf(kb.root + name);
  // A record is read once, however many of its files have vanished: an import's may hold thousands.
  return history
    .filter(({ id, files }) => files.some((file) => file.action !== "delete" && isVanished(file.path, id)))
    .flatMap(({ id }) =>
      readRecord(kb.root, id).edits.flatMap(({ path: name, after }) => {
        const recorded = after && isVanished(name, id) && toConcept("", after);
        return recorded && versions.some((version) => isVersionOf(recorded, version)) ? [name] : [];
      }),
    );
}

/** The same bytes, or what most hand edits leave: the same title, stamp and opening. */
function isVersionOf(old: Concept, now: Concept): boolean {
  const stamped = old.title !== "" && old.title === now.title && old.changedAt && old.changedAt === now.changedAt;
  return (
    old.hash === now.hash || Boolean(stamped && now.body.trim().startsWith(old.body.trim().slice(0, OPENING_CHARS)))
  );
}

/** A change's summary may repeat what was written, so it goes too. Its edits of other files stay. */
function recordEdit(root: string, record: ChangeRecord, doomed: (edit: Edit) => boolean): Edit {
  const edits = record.edits.filter((edit) => !doomed(edit));
  const files = edits.map((edit) => ({ path: edit.path, action: actionOf(edit) }));
  const after = edits.length > 0 ? printRecord({ ...record, summary: "(forgotten)", files, edits }) : null;
  return { path: recordPath(record.id), before: readBytes(root + recordPath(record.id)), after };
}

/** Whether an edit is of an `index.md` that lists one of the paths, and so holds its title and description. */
function listsAny({ path, before, after }: Edit, paths: string[]): boolean {
  const links = isReserved(path) ? [before, after].flatMap((bytes) => (bytes ? findLinks(readText(bytes)) : [])) : [];
  return links.some(({ target }) => paths.includes(linkedPath(target, path)));
}

function logEdit(root: string, paths: string[]): Edit[] {
  const before = readBytes(`${root}/log.md`);
  const mentions = paths
    .flatMap((path) => [path, posix.relative("/", path)])
    .flatMap((path) => [`\`${path}\``, `(${toHref(path)})`]);
  const doomed = ({ text }: { text: string }): boolean => mentions.some((mention) => text.includes(mention));
  const after = before && editBytes(before, (text) => removeLogEntries(text, doomed));
  return sameBytes(before, after) ? [] : [{ path: "/log.md", before, after }];
}
