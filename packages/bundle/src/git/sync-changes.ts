import { readText } from "@librarian/base/encoding";
import { findBlock, findLinks, rewriteLinks } from "@librarian/okf";
import { words } from "@librarian/search";
import { isConceptPath, isInbox, isReserved } from "../paths.ts";
import type { Git } from "./git.ts";

export type Blob = { mode: string; id: string };

export type Moved = { to: string; was: Blob; blob: Blob };

/** How one side of a merge has rearranged the bundle. Names start at the top of the repository. */
export interface Changes {
  /** By the old name. */
  moved: Map<string, Moved>;
  /** The new names of moved files too. */
  created: Set<string>;
  deleted: Set<string>;
}

/** Git takes a new file for a moved one when half of their content is the same. */
export async function changesOf(git: Git, prefix: string, base: string, side: string): Promise<Changes> {
  const options = ["-r", "-z", "--raw", "--no-abbrev", "--find-renames", "--diff-filter=ADR"];
  const fields = (await git.text(["diff-tree", ...options, base, side, "--", prefix || "."])).split("\0");
  const changes: Changes = { moved: new Map(), created: new Set(), deleted: new Set() };
  for (let at = 0; fields[at]; ) {
    const [oldMode = "", mode = "", oldId = "", id = "", status] = (fields[at++] as string).slice(1).split(" ");
    const from = status === "A" ? undefined : fields[at++];
    const to = status === "D" ? undefined : fields[at++];
    if (to) changes.created.add(to);
    if (!from) continue;
    // An index or a log belongs to its folder, and a new inbox note is a new fact, whatever they resemble.
    const isNewNote = to !== undefined && isInbox(`/${to.slice(prefix.length)}`) && oldId !== id;
    if (to && !isNewNote && ![from, to].some((name) => isReserved(`/${name}`))) {
      changes.moved.set(from, { to, was: { mode: oldMode, id: oldId }, blob: { mode, id } });
    } else changes.deleted.add(from);
  }
  return changes;
}

/**
 * Short notes are mostly frontmatter, so Git takes one for a move of another. Where both sides removed a note, a move
 * whose body shares under half its words with it becomes a deletion, and so clashes with nothing.
 */
export async function dropFalseMoves(git: Git, here: Changes, there: Changes): Promise<void> {
  const bodyWords = async ({ id }: Blob): Promise<Set<string>> => {
    const text = readText(await git.bytes(["cat-file", "blob", id]));
    return new Set(words(text.slice(findBlock(text)?.bodyStart)));
  };
  for (const [side, other] of [
    [here, there],
    [there, here],
  ] as const) {
    for (const [from, { to, was, blob }] of side.moved) {
      const isContested = other.deleted.has(from) || (other.moved.get(from)?.to ?? to) !== to;
      if (!isContested || !isConceptPath(`/${to}`)) continue;
      const before = await bodyWords(was);
      const after = await bodyWords(blob);
      if (before.intersection(after).size * 2 >= before.size) continue;
      side.moved.delete(from);
      side.deleted.add(from);
    }
  }
}

/**
 * Whether a file changed in nothing but where its links point, as a move leaves it. Two notes made from one template
 * are alike too, and the edit of one must never land in the other.
 */
export async function isPureMove(git: Git, { to, was, blob }: Moved): Promise<boolean> {
  if (was.id === blob.id || !isConceptPath(`/${to}`)) return was.id === blob.id;
  const unlinked = async ({ id }: Blob): Promise<string> => {
    const text = readText(await git.bytes(["cat-file", "blob", id]));
    return rewriteLinks(text, findLinks(text), () => "");
  };
  return (await unlinked(was)) === (await unlinked(blob));
}
