import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/**
 * The name of the Git repository that a folder is in: that of its `origin`, else of its main working tree. All its
 * worktrees share it. A home folder under Git holds dotfiles, and is no project.
 *
 * Every search needs this, so it reads Git's files instead of starting Git, which takes longer than the search.
 */
export function projectOf(folder: string, home?: string): string | undefined {
  for (let at = resolve(folder); at !== dirname(at) && at !== home; at = dirname(at)) {
    const gitDir = gitDirOf(at);
    if (!gitDir) continue;
    const common = resolve(gitDir, textOf(join(gitDir, "commondir")).trim());
    const origin = /^\[remote "origin"\][^[]*?^\s*url\s*=\s*(.+)$/m.exec(textOf(join(common, "config")))?.[1];
    const named = origin
      ?.trim()
      .replace(/[?#].*|\/+$/, "")
      .split(/[/:]/)
      .at(-1);
    return (named || basename(basename(common).startsWith(".") ? dirname(common) : common)).replace(/\.git$/, "");
  }
  return undefined;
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
