import { posix } from "node:path";
import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { type Entry, type KnowledgeBase, locate } from "@librarian/bundle";
import { findBlock } from "@librarian/okf";
import type { ConceptSummary, FolderPage, TreeFolder } from "../api-types.ts";

const { compare } = new Intl.Collator("en", { numeric: true });

/** The last tree of each bundle, and the state of the bundle that it shows. */
const trees = new WeakMap<KnowledgeBase, { fingerprint: string; tree: TreeFolder }>();

export function toSummary({ path, title, type, description, tags, status, trust, date }: Entry): ConceptSummary {
  return { path, title, type, description, tags, status, trust, date };
}

/** The whole tree. It is built again only after a concept has changed. */
export function treeOf(kb: KnowledgeBase): Promise<TreeFolder> {
  return kb.withIndex((index) => {
    const fingerprint = index.fingerprint();
    const known = trees.get(kb);
    if (known?.fingerprint === fingerprint) return known.tree;
    const tree = toTree(index.find({}));
    trees.set(kb, { fingerprint, tree });
    return tree;
  });
}

/** A tree with one page of each folder's children: the page that holds the first of `at` in that folder, if any. */
export function pagedTree(folder: TreeFolder, limit: number, at: string[]): TreeFolder {
  const all = folder.children;
  const positions = all.length > limit ? at.map((path) => all.findIndex((child) => holds(child, path))) : [];
  const position = positions.find((found) => found >= 0) ?? 0;
  const start = position - (position % limit);
  const end = start + limit;
  const previous = all[start - 1];
  const next = all[end];
  return {
    ...folder,
    children: all.slice(start, end).map((child) => (child.kind === "concept" ? child : pagedTree(child, limit, at))),
    before: previous && { count: start, path: previous.path },
    after: next && { count: all.length - end, path: next.path },
  };
}

function holds({ path }: { path: string }, other: string): boolean {
  return other.startsWith(path) && (other.length === path.length || other[path.length] === "/");
}

/** Concepts as nested folders. Folders come first, and then concepts by title. */
function toTree(entries: Entry[]): TreeFolder {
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

/** What one folder holds, with `limit` of its concepts from `offset` on. */
export async function folderPage(kb: KnowledgeBase, input: string, offset: number, limit: number): Promise<FolderPage> {
  const tree = await treeOf(kb);
  const path = locate(kb.root, input);
  const folder = findFolder(tree, path);
  if (!folder) throw new UserError(`There is no concept in ${path}.`, "not-found");
  const folders = folder.children.filter((child) => child.kind === "directory");
  const shown = folder.children.slice(folders.length + offset, folders.length + offset + limit);
  return kb.withIndex((index) => ({
    path,
    total: folder.concepts,
    folders: folders.map(({ name, path, concepts }) => ({ name, path, concepts })),
    concepts: shown.flatMap((child) => index.entry(child.path) ?? []).map(toSummary),
    conceptCount: folder.children.length - folders.length,
    newest: index.find({ folder: path }, 6).map(toSummary),
    index: indexText(kb, path),
  }));
}

function findFolder(folder: TreeFolder, path: string): TreeFolder | undefined {
  if (folder.path === path) return folder;
  const child = folder.children.find((other) => holds(other, path));
  return child?.kind === "directory" ? findFolder(child, path) : undefined;
}

function indexText(kb: KnowledgeBase, folder: string): string | undefined {
  try {
    const text = readText(kb.readFile(posix.join(folder, "index.md")) ?? new Uint8Array());
    return text.slice(findBlock(text)?.bodyStart).trim() || undefined;
  } catch {
    return undefined; // Such as a link out of the bundle. The folder is still listed.
  }
}
