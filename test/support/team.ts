import { execFileSync } from "node:child_process";
import { librarian } from "./librarian.ts";
import { minimalEnv, scratch, writeFiles } from "./scratch.ts";

/** Someone with a scratch home and a Git identity. `git`, `run` and `hook` take the folder that they work in. */
export function teammate(name, settings = {}) {
  const env = minimalEnv({ LIBRARIAN_AGENT_BACKEND: "none", ...settings });
  writeFiles(env.HOME, {
    ".gitconfig": `[user]\nname = ${name}\nemail = ${name}@example.com\n[init]\ndefaultBranch = main\n`,
  });
  const git = (cwd, ...args) => execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" });
  return {
    env,
    bundle: `${env.HOME}/.librarian/bundle`,
    git,
    run: (cwd, ...args) => librarian(args, { env, cwd }),
    commit(cwd) {
      git(cwd, "add", "--all");
      git(cwd, "commit", "-m", "Work");
    },
    repository(files) {
      const root = scratch(files);
      git(root, "init");
      return root;
    },
    /** What Claude Code's hook adds to a new conversation at this event. */
    async hook(cwd, event) {
      const stdin = JSON.stringify({ session_id: crypto.randomUUID(), cwd, ...event });
      const { stdout } = await librarian(["hook", "claude-code"], { env, cwd, stdin });
      return stdout;
    },
  };
}
