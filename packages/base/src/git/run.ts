import { closeSync, fstatSync, openSync, readSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../errors.ts";
import { clip } from "../text.ts";

export type GitEnv = Record<string, string | undefined>;

export interface GitOptions {
  cwd: string;
  /** Git's whole environment. */
  env: GitEnv;
  /** Added to `env` after the variables that name a repository are taken out of it. */
  extraEnv?: GitEnv;
  input?: string | Uint8Array;
  timeoutMs?: number;
  /** A person is at the terminal, so SSH may ask them for a key's passphrase. */
  attended?: boolean;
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

/**
 * Runs a Git command to its end and returns its output. Git never asks for a password, and a job that a hook leaves
 * running is not waited for.
 */
export async function runGit(args: string[], options: GitOptions): Promise<Buffer> {
  const { cwd, env, extraEnv, input = "", timeoutMs = 60_000, attended = false } = options;
  const program = Bun.which("git", { PATH: env.PATH ?? "" });
  if (!program) throw new UserError("Git is not on the PATH. Install it.");
  const inherited = Object.entries(env).filter(([name]) => !NAMES_A_REPOSITORY.test(name));
  const noPrompts = { GIT_TERMINAL_PROMPT: "0", ...(!attended && { SSH_ASKPASS_REQUIRE: "never" }) };
  const { execa } = await import("execa");
  using stdout = new OutputFile();
  using stderr = new OutputFile();
  const result = await execa(program, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...noPrompts, ...extraEnv },
    extendEnv: false,
    input,
    // execa takes any descriptor, though its types stop at 9.
    stdout: stdout.descriptor as 3,
    stderr: stderr.descriptor as 3,
    // This starts Git in a session of its own, where SSH has no terminal to ask on.
    killDescendants: !attended,
    timeout: timeoutMs,
    reject: false,
  });
  if (!result.failed) return stdout.read();
  const printed = stderr.read().toString() || stdout.read().toString();
  const output = printed.trim().replace(/\/\/[^/\s]*@/g, "//");
  throw new GitError(args[0] ?? "", output, result.timedOut);
}

/** A file with no name, for a program's output. A pipe would stay open for as long as any job that inherited it. */
class OutputFile {
  readonly descriptor: number;

  constructor() {
    const file = join(tmpdir(), `librarian-git-${crypto.randomUUID()}`);
    this.descriptor = openSync(file, "wx+", 0o600);
    unlinkSync(file);
  }

  read(): Buffer {
    const bytes = Buffer.alloc(fstatSync(this.descriptor).size);
    readSync(this.descriptor, bytes, 0, bytes.length, 0);
    return bytes;
  }

  [Symbol.dispose](): void {
    closeSync(this.descriptor);
  }
}
