import { devNull } from "node:os";
import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { isHidden } from "../paths.ts";

type Env = Record<string, string | undefined>;

/** Variables that would point Git at the repository of whoever started us. */
const FOREIGN = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|OBJECT_DIRECTORY|COMMON_DIR)$/;

/** Hidden, but shared: a clone without them would commit what this one ignores. */
const GIT_RULES = /(?<=^|\/)\.git(?:ignore|attributes)$/;

interface RunOptions {
  input?: string | Uint8Array;
  env?: Env;
  timeoutMs?: number;
}

/** Git, run in one folder. Paths are always literal, and nothing waits for a password. */
export class Git {
  constructor(
    private readonly folder: string,
    private readonly env: Env,
  ) {}

  /** The same Git in another folder. */
  at(folder: string): Git {
    return new Git(folder, this.env);
  }

  /** The command's output. A failure is a `UserError` holding Git's own words. */
  async bytes(args: string[], { input = "", env, timeoutMs = 60_000 }: RunOptions = {}): Promise<Uint8Array> {
    const command = Bun.which("git", { PATH: this.env.PATH ?? "" });
    if (!command) throw new UserError("Git is not on the PATH. Install it.");
    const inherited = Object.fromEntries(Object.entries(this.env).filter(([name]) => !FOREIGN.test(name)));
    const child = Bun.spawn([command, ...args], {
      cwd: this.folder,
      env: { ...inherited, GIT_LITERAL_PATHSPECS: "1", GIT_TERMINAL_PROMPT: "0", ...env },
      stdin: input.length ? Buffer.from(input) : Bun.file(devNull),
      stderr: "pipe",
      timeout: timeoutMs,
    });
    const [output, errors] = await Promise.all([
      new Response(child.stdout).arrayBuffer(),
      new Response(child.stderr).text(),
    ]);
    if ((await child.exited) === 0) return new Uint8Array(output);
    const words = (errors || Buffer.from(output).toString()).trim().replace(/\/\/[^/\s]*@/g, "//");
    throw new UserError(`git ${args[0]} ${child.signalCode ? "timed out" : "failed"}: ${clip(words, 600)}`);
  }

  async text(args: string[], options?: RunOptions): Promise<string> {
    return Buffer.from(await this.bytes(args, options))
      .toString()
      .replace(/\n$/, "");
  }

  /** The output of a question that Git answers "no" to by failing. */
  ask(args: string[]): Promise<string | undefined> {
    return this.text(args).catch(() => undefined);
  }

  /** A name to commit under on a machine where Git has none. */
  async identity(): Promise<Env> {
    if (await this.ask(["var", "GIT_COMMITTER_IDENT"])) return {};
    const [name, email] = ["Librarian", "librarian@localhost"];
    return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  }

  /**
   * Commits these bundle paths, or the whole folder, and nothing else that is staged or changed. A hidden file,
   * such as `.env`, is no part of the bundle unless a person has added it to Git. Returns how many files that was.
   */
  async commit(message: string, paths?: string[]): Promise<number> {
    const scope = paths && paths.length <= 200 ? paths.map((path) => path.slice(1)) : ["."];
    const [prefix, status] = await Promise.all([
      this.text(["rev-parse", "--show-prefix"]),
      this.text(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ...scope]),
    ]);
    const wanted = paths && new Set(paths);
    const changed = status
      .split("\0")
      .filter(Boolean)
      .map((line) => ({ state: line.slice(0, 2), name: line.slice(3 + prefix.length) }))
      .filter(({ name }) => wanted?.has(`/${name}`) ?? true)
      .filter(({ state, name }) => state !== "??" || !name.replace(GIT_RULES, "").split("/").some(isHidden));
    if (changed.some(({ state }) => /U|AA|DD/.test(state))) {
      throw new UserError("The repository is in the middle of a merge. Finish or abort it.");
    }
    const list = (files: typeof changed): RunOptions => ({ input: files.map(({ name }) => name).join("\0") });
    const fromInput = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    const unstaged = changed.filter(({ state }) => state[1] !== " ");
    if (unstaged.length > 0) await this.text(["add", "--all", ...fromInput], list(unstaged));
    // A file that was staged and then deleted has never been in a commit.
    const files = changed.filter(({ state }) => state !== "AD");
    if (files.length === 0) return 0;
    await this.text(["commit", "--only", "-m", message, ...fromInput], { ...list(files), env: await this.identity() });
    return files.length;
  }
}
