import { withEol } from "@librarian/base/encoding";
import { toConcept } from "../concept.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import type { Concept, Entry } from "../types.ts";
import { type ChangeRecord, readRecord } from "./history.ts";
import { loadContent } from "./payloads.ts";

/** How many of Git's latest renaming commits are looked at. */
const GIT_COMMITS = 500;

/**
 * Where each of the `missing` concepts has gone, for those of which there is evidence: a move in Librarian's history
 * or Git's, or one concept that holds the text that the missing one last had. The same file name alone proves nothing.
 */
export async function pastMoves(kb: KnowledgeBase, missing: Set<string>): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  if (missing.size === 0) return found;
  const entries = await kb.find();
  const paths = new Set(entries.map(({ path }) => path));
  const lastChanges = new Map<string, string>();
  for (const { id, files } of kb.history({ limit: Infinity })) {
    for (const { path } of files) lastChanges.getOrInsert(path, id);
  }
  const renamed = await renamesInGit(kb);
  const deleted = await gitFields(kb, ["diff", "HEAD", "--name-only", "--no-renames", "--diff-filter=D"]);
  const records = new Map<string, ChangeRecord>();

  const nextPath = async (path: string): Promise<string | undefined> => {
    const id = lastChanges.get(path);
    const edits = id ? records.getOrInsertComputed(id, () => readRecord(kb.root, id)).edits : [];
    const moved = edits.find(({ movedFrom }) => movedFrom === path)?.path ?? renamed.get(path);
    if (moved) return moved;
    const recorded = edits.find((edit) => edit.path === path)?.after;
    const isInGit = deleted.includes(path.slice(1));
    const lastVersion = recorded ?? (isInGit ? await kb.git.bytes(["show", `HEAD:.${path}`]) : undefined);
    return lastVersion && onlyHolder(kb, entries, toConcept(path, loadContent(lastVersion)));
  };
  for (const start of missing) {
    const visited = new Set<string>();
    let path: string | undefined = start;
    while (path && !paths.has(path) && !visited.has(path)) {
      visited.add(path);
      path = await nextPath(path);
    }
    if (path && paths.has(path)) found.set(start, path);
  }
  return found;
}

/** The only concept that has the bytes of a missing one, or its file name and body. */
async function onlyHolder(
  kb: KnowledgeBase,
  entries: Entry[],
  { path, hash, body }: Concept,
): Promise<string | undefined> {
  if (!body.trim()) return undefined;
  const copies = entries.filter((entry) => entry.hash === hash).map((entry) => entry.path);
  const namesakes = await kb.withIndex((index) => index.linkTable.namesakes(path));
  const sameBody = namesakes.filter((other) => withEol(kb.read(other)?.body ?? "") === withEol(body));
  const holders = [...new Set([...copies, ...sameBody])];
  return holders.length === 1 ? holders[0] : undefined;
}

/** The new path of each file that a commit renamed with its text nearly whole. The latest rename counts. */
async function renamesInGit(kb: KnowledgeBase): Promise<Map<string, string>> {
  const fields = await gitFields(kb, [
    "log",
    `-${GIT_COMMITS}`,
    "--format=",
    "--name-status",
    "-M90%",
    "--diff-filter=R",
  ]);
  const renamed = new Map<string, string>();
  for (let at = 0; at + 2 < fields.length; at += 3) renamed.getOrInsert(`/${fields[at + 1]}`, `/${fields[at + 2]}`);
  return renamed;
}

/** The fields of a Git command's output for the bundle's folder. There are none outside a repository. */
async function gitFields(kb: KnowledgeBase, args: string[]): Promise<string[]> {
  const output = await kb.git.ask([...args, "--relative", "-z", "--", "."]);
  return output?.split("\0").filter(Boolean) ?? [];
}
