import { UserError } from "./errors.ts";
import { clip } from "./text.ts";

export type GitEnv = Record<string, string | undefined>;

export interface GitOptions {
  cwd: string;
  /** Git's whole environment. */
  env: GitEnv;
  /** Added to `env` after the variables that name a repository are taken out of it. */
  extraEnv?: GitEnv;
  input?: string | Uint8Array;
  timeoutMs?: number;
}

/** A Git command that ran and failed. */
export class GitError extends UserError {
  constructor(
    command: string,
    /** What Git printed, without the credentials of any URL. */
    readonly output: string,
    readonly timedOut: boolean,
  ) {
    super(`git ${command} ${timedOut ? "timed out" : "failed"}: ${clip(output, 600)}`);
  }
}

/** Set when we are started from a Git hook. They would point Git at that hook's repository. */
const NAMES_A_REPOSITORY =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|NAMESPACE|SHALLOW_FILE|\w*OBJECT_DIRECTOR\w+)$/;

/** Runs a Git command to its end and returns its output. Git never asks for a password. */
export async function runGit(args: string[], options: GitOptions): Promise<Buffer> {
  const { cwd, env, extraEnv, input = "", timeoutMs = 60_000 } = options;
  const program = Bun.which("git", { PATH: env.PATH ?? "" });
  if (!program) throw new UserError("Git is not on the PATH. Install it.");
  const inherited = Object.entries(env).filter(([name]) => !NAMES_A_REPOSITORY.test(name));
  const { execa } = await import("execa");
  const result = await execa(program, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: "0", ...extraEnv },
    extendEnv: false,
    input,
    encoding: "buffer",
    stripFinalNewline: false,
    maxBuffer: 1024 ** 3,
    timeout: timeoutMs,
    reject: false,
  });
  const stdout = Buffer.from(result.stdout ?? []);
  if (!result.failed) return stdout;
  const printed = Buffer.from(result.stderr ?? []).toString() || stdout.toString();
  const output = printed.trim().replace(/\/\/[^/\s]*@/g, "//");
  throw new GitError(args[0] ?? "", output, result.timedOut);
}
