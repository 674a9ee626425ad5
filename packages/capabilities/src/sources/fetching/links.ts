import { posix } from "node:path";
import { MAX_LINK_DEPTH, mayFollow } from "../../catalog/files.ts";
import type { Tree, TreeEntry } from "./tree.ts";

const MAX_LINK_BYTES = 4096;
/** How many entries links may add to a tree. Links beyond that stay refused. */
const MAX_ADDED = 50_000;

/** A commit's entries, with each symlink to a file or folder of the same commit replaced by what it leads to. */
export async function withLinksFollowed(entries: TreeEntry[], read: Tree["read"]): Promise<TreeEntry[]> {
  const links = entries.filter(({ refused, bytes }) => refused === "symlink" && bytes <= MAX_LINK_BYTES);
  const texts = await read(links);
  const written = new Map(links.map((link, at) => [link, new TextDecoder().decode(texts[at])]));
  let room = MAX_ADDED;
  const follow = (entry: TreeEntry, path: string, depth: number): TreeEntry[] => {
    const text = written.get(entry);
    const itself = [{ ...entry, path }];
    if (text === undefined || text.startsWith("/") || depth === MAX_LINK_DEPTH || room <= 0) return itself;
    const target = posix.join(posix.dirname(entry.path), text).replace(/\/$/, "");
    if (!mayFollow(entry.path, target)) return itself;
    const found = entries.filter((other) => other.path === target || other.path.startsWith(`${target}/`));
    if (found.length === 0) return itself;
    room -= found.length;
    return found.flatMap((other) => follow(other, path + other.path.slice(target.length), depth + 1));
  };
  return entries.flatMap((entry) => follow(entry, entry.path, 0));
}
