import { posix } from "node:path";
import { editBytes } from "@librarian/base/encoding";
import { sameBytes } from "@librarian/base/files";
import { repairFrontmatter } from "@librarian/okf";
import { reconcileIndex } from "./changes/index-edits.ts";
import { namesakesIn } from "./draft/overlay.ts";
import { mendLinks } from "./draft/relink.ts";
import type { KnowledgeBase } from "./knowledge-base.ts";
import { foldersOf, isInbox, isPlaybookOrBook } from "./paths.ts";
import type { Committed, Concept, Edit } from "./types.ts";

/**
 * Makes the repairs that need no judgement: quotes frontmatter values that break YAML, points a broken link at the
 * only concept of its name, and brings `index.md` files up to date with concepts added or removed by hand.
 */
export async function repair(kb: KnowledgeBase, actor: string): Promise<Committed[]> {
  const { problems, brokenLinks } = await kb.inventory();
  const namesakes = await namesakesIn(kb, new Map());
  const notes = (await kb.find()).filter(({ ignored }) => !ignored);
  const entries = Map.groupBy(notes, ({ path }) => posix.dirname(path));
  const faultyPaths = new Set([...problems.map(({ path }) => path), ...brokenLinks.map(({ from }) => from)]);
  const indexedFolders = new Set(entries.keys().flatMap((folder) => foldersOf(posix.join(folder, "index.md"))));
  return kb.locked(async (commit) => {
    const mended = new Set<string>();
    const onMend = (from: string, to: string): void => void mended.add(`from ${from} to ${to}`);
    const edits = [...faultyPaths].flatMap((path): Edit[] => {
      const concept = readOrNull(kb, path);
      if (!concept || isPlaybookOrBook(concept.types)) return [];
      const after = editBytes(concept.bytes, (text) => mendLinks(repairFrontmatter(text), path, namesakes, onMend));
      return sameBytes(concept.bytes, after) ? [] : [{ path, before: concept.bytes, after }];
    });
    const details = mended.size > 0 ? ` (${[...mended].join(", ")})` : "";
    const summary = `Repaired frontmatter and links${details}`;
    const changes = [await commit({ actor, summary, edits })];
    const indexes = [...indexedFolders]
      .filter((folder) => !isInbox(`${folder}/`))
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
