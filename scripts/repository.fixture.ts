import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { minimalEnv, repoRoot, scratch } from "../test/support/scratch.ts";

const AUTHOR = ["-c", "user.name=Test", "-c", "user.email=test@example.test"];

export function git(cwd, ...args) {
  const { success, stdout, stderr } = Bun.spawnSync(["git", ...AUTHOR, ...args], { cwd, env: minimalEnv() });
  if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`);
  return stdout.toString().trim();
}

/** A new Git repository that holds this working tree as it is now, with nothing installed or built. */
export function scratchRepository() {
  const folder = join(scratch(), "source");
  const filter = (path) => !/^(node_modules|\.git|\.tools|dist|\.env|.*\.tgz)$/.test(basename(path));
  cpSync(repoRoot, folder, { recursive: true, filter });
  git(folder, "init", "--quiet", "--initial-branch=main");
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "--message=Start");
  return folder;
}

/** A new user who has Bun. Packages come from the cache that this checkout's own install has filled. */
export function newUser() {
  const cache = Bun.spawnSync([process.execPath, "pm", "cache"], { cwd: repoRoot }).stdout.toString().trim();
  const env = minimalEnv({ BUN_INSTALL_CACHE_DIR: cache });
  const bin = join(env.HOME, ".bun/bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(process.execPath, join(bin, "bun"));
  return { ...env, BUN_INSTALL: join(env.HOME, ".bun"), PATH: `${bin}:/usr/bin:/bin` };
}
