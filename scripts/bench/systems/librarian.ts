import { join } from "node:path";
import { environment, repoRoot, run } from "../install.ts";
import type { System } from "../types.ts";

const launcher = join(repoRoot, "scripts/librarian");
const built = [
  process.execPath,
  "--no-env-file",
  "--config=/dev/null",
  "--no-install",
  join(repoRoot, "dist/librarian.js"),
];

/** This checkout, by the command line that setup registers with clients. Its HOME has no model, so it matches by words. */
export const librarian: System = {
  name: "librarian",
  async install() {
    // The launcher builds when it has to, which must not be timed.
    const version = await run([launcher, "--version"]);
    const commit = await run(["git", "describe", "--always", "--dirty"], { cwd: repoRoot }).catch(() => "no commit");
    return `${version} (${commit}) on Bun ${Bun.version}`;
  },
  prepare(home, corpus) {
    const root = join(home, "bundle");
    corpus.write(root, true);
    const env = environment(home, { BUNDLE_ROOT: root, LIBRARIAN_AGENT_BACKEND: "none", LIBRARIAN_WAIT: "1h" });
    return {
      server: { command: [...built, "mcp"], env },
      hook: { command: [...built, "hook", "claude-code"], env },
      indexer: "server",
      search: (query) => ["memory_search", { query, limit: 10 }],
      add: ({ paragraphs }) => ["memory_add", { content: paragraphs.join("\n\n"), wait: false }],
      status: ["memory_status", {}],
    };
  },
};
