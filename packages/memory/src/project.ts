import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Checkout } from "@librarian/bundle";

/**
 * The name of the Git repository that a folder is in: `owner/name` from its `origin`, else the name of its main working
 * tree. All its worktrees share it. A home folder under Git holds dotfiles, and is no project.
 *
 * Every search needs this, so it reads Git's files instead of starting Git, which takes longer than the search.
 */
export function projectOf(folder: string, home?: string): string | undefined {
  const gitDir = checkoutOf(folder, home)?.gitDir;
  if (!gitDir) return undefined;
  const common = commonDirOf(gitDir);
  const origin = /^\[remote "origin"\][^[]*?^\s*url\s*=\s*"?([^"\r\n]+)/m.exec(textOf(join(common, "config")))?.[1];
  const mainTree = basename(common).startsWith(".") ? dirname(common) : common;
  const name = ownerAndName(origin ?? "") || basename(mainTree);
  return name.replace(/\.git$/, "");
}

/** The top of the working tree that a folder is in, else the folder itself. */
export function projectRoot(folder: string, home?: string): string {
  return checkoutOf(folder, home)?.root ?? resolve(folder);
}

/** The working tree that a folder is in. */
export function checkoutAt(folder: string, home?: string): Checkout | undefined {
  const found = checkoutOf(folder, home);
  if (!found) return undefined;
  const common = commonDirOf(found.gitDir);
  const clone = existsSync(common) ? realpathSync.native(common) : common;
  return { root: realpathSync.native(found.root), project: projectOf(folder, home) ?? "", clone };
}

function commonDirOf(gitDir: string): string {
  return resolve(gitDir, textOf(join(gitDir, "commondir")).trim());
}

function checkoutOf(folder: string, home?: string): { root: string; gitDir: string } | undefined {
  for (let root = resolve(folder); root !== dirname(root) && root !== home; root = dirname(root)) {
    const gitDir = gitDirOf(root);
    if (gitDir) return { root, gitDir };
  }
  return undefined;
}

/** The last two parts of a remote's path. The host is left out, so SSH, HTTPS and a mirror give one name. */
function ownerAndName(url: string): string {
  const path = url
    .trim()
    .replace(/^\w[\w+.-]*:\/\/[^/]*|^[^/]*:/, "")
    .replace(/[?#].*/, "");
  // Azure DevOps puts `_git` before the name.
  const parts = path.split("/").filter((part) => !["", ".", "..", "~", ".git", "_git"].includes(part));
  return parts.slice(-2).join("/");
}

function gitDirOf(folder: string): string | undefined {
  const dotGit = join(folder, ".git");
  try {
    if (statSync(dotGit).isDirectory()) return dotGit;
  } catch {
    return undefined;
  }
  const pointer = /^gitdir: (.+)$/m.exec(textOf(dotGit))?.[1];
  return pointer && resolve(folder, pointer.trim());
}

function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}
