import { UserError } from "@librarian/base/errors";
import { type ChangedFile, Repository } from "@librarian/base/git/repository";
import { type GitEnv, runGit } from "@librarian/base/git/run";
import { forTerminal } from "@librarian/base/terminal-text";
import { isHidden } from "../paths.ts";
import type { GitContext } from "../types.ts";
import { allowRepository, checkAllowed } from "./allowed-repositories.ts";

/** These hidden files are committed, because a clone without them would commit what this one ignores. */
const GIT_RULES = /(?<=^|\/)\.git(?:ignore|attributes)$/;

/** With more paths than this, Git is asked about the whole folder: a command line has a size limit. */
const MAX_NAMED_PATHS = 200;

interface RunOptions {
  input?: string | Uint8Array;
  env?: GitEnv;
  timeoutMs?: number;
}

/** Git, run in one folder. Paths are always literal, and nothing waits for a password. */
export class Git {
  constructor(
    private readonly folder: string,
    private readonly env: GitEnv,
    private readonly context: GitContext = {},
  ) {}

  /** The same Git in another folder. */
  at(folder: string): Git {
    return new Git(folder, this.env, this.context);
  }

  /** The repository that the folder is in. Throws when there is none. */
  repository(): Promise<Repository> {
    return Repository.around(this.folder, this.env);
  }

  /** The repository and branch that the folder's commits go to. Throws, with the remedy, when none may be made now. */
  async commitTarget(): Promise<{ repository: Repository; branch: string }> {
    const repository = await this.repository();
    await checkAllowed(repository, this.folder, this.context.home);
    // Aborting the operation, or leaving a detached HEAD, would delete whatever was added to Git meanwhile.
    const operation = repository.unfinishedOperation();
    if (operation) throw new UserError(`The repository is in the middle of a ${operation}. Finish or abort it.`);
    const branch = await repository.branch();
    if (!branch) throw new UserError("The repository is on no branch. Run `git switch <branch>`.");
    return { repository, branch };
  }

  /** Records a person's yes to committing the folder to the repository around it. */
  async allowRepository(): Promise<void> {
    if (!this.context.home) throw new Error("There is no home to record it in.");
    await allowRepository(await this.repository(), this.folder, this.context.home);
  }

  /** The command's output. A failure is a `UserError` holding Git's own words. */
  bytes(args: string[], { env, ...options }: RunOptions = {}): Promise<Buffer> {
    const extraEnv = { GIT_LITERAL_PATHSPECS: "1", ...env };
    return runGit(args, { ...options, cwd: this.folder, env: this.env, extraEnv, attended: this.context.attended });
  }

  async text(args: string[], options?: RunOptions): Promise<string> {
    const output = await this.bytes(args, options);
    return output.toString().replace(/\n$/, "");
  }

  /** The output of a command, or undefined when it fails, which is how much of Git's plumbing says "no". */
  ask(args: string[], options?: RunOptions): Promise<string | undefined> {
    return this.text(args, options).catch(() => undefined);
  }

  /** A name to commit under on a machine where Git has none. */
  async identity(): Promise<GitEnv> {
    if (await this.ask(["var", "GIT_COMMITTER_IDENT"])) return {};
    const [name, email] = ["Librarian", "librarian@localhost"];
    return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  }

  /**
   * Commits these bundle paths, or the whole folder, and nothing else that is staged or changed. A hidden file,
   * such as `.env`, is no part of the bundle unless a person has added it to Git. Returns how many files that was.
   */
  async commit(message: string, paths?: string[]): Promise<number> {
    const { repository } = await this.commitTarget();
    const names = paths?.map((path) => path.slice(1));
    const wanted = names && new Set(names);
    const scope = names && names.length <= MAX_NAMED_PATHS ? names : ["."];
    const changed = (await repository.changedFiles(scope))
      .filter(({ name }) => wanted?.has(name) ?? true)
      .filter((file) => !isUntrackedAndHidden(file));
    if (changed.some(({ state }) => /U|AA|DD/.test(state))) {
      throw new UserError("The repository is in the middle of a merge. Finish or abort it.");
    }
    const list = (files: ChangedFile[]): RunOptions => ({ input: files.map(({ name }) => name).join("\0") });
    const fromInput = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    const unstaged = changed.filter(({ state }) => state[1] !== " ");
    if (unstaged.length > 0) await this.text(["add", "--all", ...fromInput], list(unstaged));
    // A file that was staged and then deleted has never been in a commit.
    const files = changed.filter(({ state }) => state !== "AD");
    if (files.length === 0) return 0;
    await this.text(["commit", "--only", "-m", forTerminal(message), ...fromInput], {
      ...list(files),
      env: await this.identity(),
    });
    return files.length;
  }
}

function isUntrackedAndHidden({ state, name }: ChangedFile): boolean {
  return state === "??" && name.replace(GIT_RULES, "").split("/").some(isHidden);
}
