import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SimpleGit } from "simple-git";
import { messageOf, UserError } from "../errors.ts";
import { oneLine } from "../text.ts";
import type { GitEnv } from "./run.ts";

/** A file that differs from the last commit. */
export interface ChangedFile {
  /** From the folder that the repository was found from. */
  name: string;
  /** The two letters of `git status --porcelain`: the index, then the working tree. */
  state: string;
}

/** What Git needs to find its configuration. `simple-git` refuses to run with variables such as `EDITOR` or `PAGER`. */
const NEEDED_VARIABLES =
  /^(?:PATH|HOME|XDG_CONFIG_HOME|SUDO_UID|GIT_CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|GIT_CEILING_DIRECTORIES|GIT_DISCOVERY_ACROSS_FILESYSTEM)$/;

/** The file in Git's folder that marks each operation which stopped halfway. */
const UNFINISHED = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** Questions about the Git repository around a folder. It changes nothing: for that, use `runGit`. */
export class Repository {
  private constructor(
    private readonly git: SimpleGit,
    /** The top of the working tree. */
    readonly root: string,
    /** The folder's path from `root`, ending in a slash. Empty when it is the root. */
    readonly prefix: string,
    private readonly gitDir: string,
  ) {}

  /** Throws, with Git's reason, when the folder is missing or in no working tree, or Git is not installed. */
  static async around(folder: string, env: GitEnv): Promise<Repository> {
    const { simpleGit } = await import("simple-git");
    const needed = Object.fromEntries(Object.entries(env).filter(([name]) => NEEDED_VARIABLES.test(name)));
    try {
      const git = simpleGit({ baseDir: folder, allowEnvironment: Object.keys(needed), allowConfig: ["*"] }).env(needed);
      const answer = await git.raw("rev-parse", "--show-toplevel", "--show-prefix", "--absolute-git-dir");
      const [root = "", prefix = "", gitDir = ""] = answer.split("\n");
      return new Repository(git, root, prefix, gitDir);
    } catch (error) {
      throw new UserError(`Git cannot work in ${folder}: ${oneLine(messageOf(error))}`);
    }
  }

  /** The branch that is checked out, even one with no commit yet. Undefined on a detached HEAD, as in a rebase. */
  async branch(): Promise<string | undefined> {
    return (await this.git.raw("branch", "--show-current")).trim() || undefined;
  }

  /** The operation that waits to be finished or aborted, such as `merge` or `rebase`. */
  unfinishedOperation(): string | undefined {
    return Object.entries(UNFINISHED).find(([marker]) => existsSync(join(this.gitDir, marker)))?.[1];
  }

  /** Whether Git tracks any file in or below the folder that matches a pattern such as `*.md`. */
  async tracks(pattern: string): Promise<boolean> {
    return (await this.git.raw("ls-files", "--", pattern)) !== "";
  }

  async remotes(): Promise<string[]> {
    return (await this.git.getRemotes()).map(({ name }) => name);
  }

  async config(key: string): Promise<string | undefined> {
    return (await this.git.getConfig(key)).value ?? undefined;
  }

  /** Whether an ignore rule covers this name in the folder. A tracked file is never ignored. */
  async ignores(name: string): Promise<boolean> {
    return (await this.git.checkIgnore(`./${name}`)).length > 0;
  }

  /** The changed and untracked files among these names in the folder. A folder's name stands for all that is in it. */
  async changedFiles(names: string[]): Promise<ChangedFile[]> {
    const options = ["--porcelain", "-z", "--no-renames", "--untracked-files=all"];
    // The parser behind `git.status()` trims names, and a name may end in a space.
    const status = await this.git.raw("status", ...options, "--", ...names.map((name) => `:(literal)${name}`));
    const lines = status.split("\0").filter(Boolean);
    return lines.map((line) => ({ state: line.slice(0, 2), name: line.slice(3 + this.prefix.length) }));
  }
}
