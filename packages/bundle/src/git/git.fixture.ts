import { minimalEnv } from "../../../../test/support/scratch.ts";

/** An environment in which Git has no configuration, not even a name. */
export const gitEnv = () => minimalEnv();

/** Runs Git as a person would, and returns its output. */
export function git(folder, ...args) {
  const named = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"];
  const { exitCode, stdout, stderr } = Bun.spawnSync([...named, ...args], { cwd: folder, env: gitEnv() });
  if (exitCode !== 0) throw new Error(`git ${args.join(" ")}: ${stderr}`);
  return stdout.toString().trimEnd();
}
