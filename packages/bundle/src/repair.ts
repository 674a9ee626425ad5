import { posix } from "node:path";
import { ifEncodable } from "@librarian/base/encoding";
import { sameBytes } from "@librarian/base/files";
import { keepReviews, repairFrontmatter } from "@librarian/okf";
import { reconcileIndex } from "./changes/index-edits.ts";
import { pastMoves } from "./changes/past-moves.ts";
import { editConcept } from "./concept.ts";
import { namesakesIn } from "./draft/overlay.ts";
import { mendLinks } from "./draft/relink.ts";
import type { KnowledgeBase } from "./knowledge-base.ts";
import { foldersOf, isInbox, isPlaybookOrBook } from "./paths.ts";
import type { Committed, Concept, Edit } from "./types.ts";

/**
 * Makes the repairs that need no judgement: quotes frontmatter values that break YAML, points a broken link at a
 * concept that has moved, and brings `index.md` files up to date with concepts added or removed by hand.
 */
export async function repair(kb: KnowledgeBase, actor: string): Promise<Committed[]> {
  const { problems, brokenLinks } = await kb.inventory();
  const namesakes = await namesakesIn(kb, new Map());
  const notes = (await kb.find()).filter(({ ignored }) => !ignored);
  const entries = Map.groupBy(notes, ({ path }) => posix.dirname(path));
  const faultyPaths = new Set([...problems.map(({ path }) => path), ...brokenLinks.map(({ from }) => from)]);
  const indexedFolders = new Set(entries.keys().flatMap((folder) => foldersOf(posix.join(folder, "index.md"))));
  const missing = brokenLinks.filter(({ kind }) => kind === "markdown").map(({ target }) => target);
  const moves = await pastMoves(kb, new Set(missing));
  return kb.locked(async (commit) => {
    const mended = new Set<string>();
    const edits = [...faultyPaths].flatMap((path): Edit[] => {
      const concept = readOrNull(kb, path);
      if (!concept || isPlaybookOrBook(concept.types) || kb.team?.isNote(path) === false) return [];
      const followed: string[] = [];
      const movedTo = (from: string): string | undefined => {
        if (moves.has(from)) followed.push(`from ${from} to ${moves.get(from)}`);
        return moves.get(from);
      };
      const mend = (text: string): string =>
        keepReviews(text, mendLinks(repairFrontmatter(text), path, movedTo, namesakes));
      const after = ifEncodable(() => editConcept(concept, mend));
      if (!after || sameBytes(concept.bytes, after)) return [];
      for (const move of followed) mended.add(move);
      return [{ path, before: concept.bytes, after }];
    });
    const details = mended.size > 0 ? ` (${[...mended].join(", ")})` : "";
    const summary = `Repaired frontmatter and links${details}`;
    const changes = [await commit({ actor, summary, edits })];
    const indexes = [...indexedFolders]
      .filter((folder) => !kb.team && !isInbox(`${folder}/`))
      .flatMap((folder) => reconcileIndex(kb.root, folder, entries.get(folder) ?? []) ?? []);
    changes.push(await commit({ actor, summary: "Brought index.md up to date", edits: indexes }, { indexes: true }));
    return changes.filter(({ files }) => files.length > 0);
  });
}

function readOrNull(kb: KnowledgeBase, path: string): Concept | null {
  try {
    return kb.read(path);
  } catch {
    return null; // `librarian status` reports a file that cannot be read.
  }
}
