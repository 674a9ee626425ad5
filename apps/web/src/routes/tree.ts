import { posix } from "node:path";
import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { type Entry, type KnowledgeBase, locate } from "@librarian/bundle";
import { findBlock } from "@librarian/okf";
import type { ConceptSummary, FolderPage, TreeFolder } from "./api-types.ts";

const { compare } = new Intl.Collator("en", { numeric: true });

export function toSummary({ path, title, type, description, tags, status, trust, date }: Entry): ConceptSummary {
  return { path, title, type, description, tags, status, trust, date };
}

/** Concepts as nested folders. Folders come first, and then concepts by title. */
export function toTree(entries: Entry[]): TreeFolder {
  const folders = new Map<string, TreeFolder>();
  const folderAt = (path: string): TreeFolder => {
    const known = folders.get(path);
    if (known) return known;
    const folder: TreeFolder = { kind: "directory", name: posix.basename(path), path, concepts: 0, children: [] };
    folders.set(path, folder);
    if (path !== "/") folderAt(posix.dirname(path)).children.push(folder);
    return folder;
  };
  const finish = (folder: TreeFolder): TreeFolder => {
    const label = (node: TreeFolder["children"][number]): string => (node.kind === "concept" ? node.title : node.name);
    for (const child of folder.children) folder.concepts += child.kind === "concept" ? 1 : finish(child).concepts;
    folder.children.sort((a, b) => compare(b.kind, a.kind) || compare(label(a), label(b)));
    return folder;
  };
  for (const { path, title, type, status } of entries) {
    folderAt(posix.dirname(path)).children.push({
      kind: "concept",
      name: posix.basename(path),
      path,
      title,
      type,
      status,
    });
  }
  return finish(folderAt("/"));
}

/** What one folder holds. */
export async function folderPage(kb: KnowledgeBase, input: string): Promise<FolderPage> {
  const path = locate(kb.root, input);
  const entries = await kb.find({ folder: path });
  if (entries.length === 0 && path !== "/") throw new UserError(`There is no concept in ${path}.`, "not-found");
  const depth = path === "/" ? 1 : path.split("/").length;
  const byChild = Map.groupBy(entries, (entry) => entry.path.split("/").slice(depth, -1)[0] ?? "");
  return {
    path,
    total: entries.length,
    folders: [...byChild]
      .filter(([name]) => name)
      .map(([name, below]) => ({ name, path: posix.join(path, name), concepts: below.length }))
      .sort((a, b) => compare(a.name, b.name)),
    concepts: (byChild.get("") ?? []).map(toSummary).sort((a, b) => compare(a.title, b.title)),
    newest: (await kb.find({ folder: path }, 6)).map(toSummary),
    index: indexText(kb, path),
  };
}

function indexText(kb: KnowledgeBase, folder: string): string | undefined {
  try {
    const text = readText(kb.readFile(posix.join(folder, "index.md")) ?? new Uint8Array());
    return text.slice(findBlock(text)?.bodyStart).trim() || undefined;
  } catch {
    return undefined; // Such as a link out of the bundle. The folder is still listed.
  }
}
