import { existsSync } from "node:fs";
import { foldersOf } from "../paths.ts";
import type { Git } from "./git.ts";

/** A repository that ignores both of these ignores the whole bundle, and shares nothing that could lack a note. */
const OWN_FILES = ["/index.md", "/log.md"];

/**
 * Those of these bundle paths that Git ignores, and that other clones therefore never get. Git itself is asked, because
 * the rule may lie above the bundle or in the user's own settings.
 */
export async function ignoredByGit(git: Git, root: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0 || !isInRepository(root)) return [];
  const input = [...OWN_FILES, ...paths].map((path) => `.${path}\0`).join("");
  // With the index, the time grows with the square of the bundle. `check-ignore` refuses the setting for literal paths.
  const matched = await git.ask(["check-ignore", "--no-index", "--stdin", "-z"], {
    input,
    env: { GIT_LITERAL_PATHSPECS: "0" },
  });
  const ignored = new Set(matched?.split("\0").map((name) => name.slice(1)));
  if (ignored.size === 0 || OWN_FILES.every((path) => ignored.has(path))) return [];
  const tracked = new Set((await git.ask(["ls-files", "-z"]))?.split("\0"));
  return paths.filter((path) => ignored.has(path) && !tracked.has(path.slice(1)));
}

export function isInRepository(root: string): boolean {
  return [root, ...foldersOf(root)].some((folder) => existsSync(`${folder}/.git`));
}

export function ignoredWarning(path: string): string {
  return `Git ignores ${path}, so other clones will not get it. Move it, or change .gitignore.`;
}
