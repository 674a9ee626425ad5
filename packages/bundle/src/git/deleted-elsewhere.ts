import { findChanges } from "../changes/history-index.ts";
import { isConceptPath, isInbox, statOf } from "../paths.ts";
import { loadHeader, proposalIds } from "../proposals/file.ts";
import type { Git } from "./git.ts";

/** The concepts that the commits after `before` deleted, and that this clone's history or proposals still hold. */
export async function deletedButKept(git: Git, root: string, prefix: string, before: string): Promise<string[]> {
  const options = ["-r", "-z", "--name-only", "--find-renames=100%", "--diff-filter=D"];
  const names = (await git.text(["diff-tree", ...options, before, "HEAD", "--", prefix || "."])).split("\0");
  const paths = names.map((name) => `/${name.slice(prefix.length)}`);
  const deleted = paths.filter((path) => isConceptPath(path) && !isInbox(path) && !statOf(root + path));
  if (deleted.length === 0) return [];
  const proposed = new Set(proposalIds(root).flatMap((id) => loadHeader(root, id).paths));
  return deleted.filter((path) => proposed.has(path) || findChanges(root, path).some(Boolean));
}
