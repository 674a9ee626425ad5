import { plural } from "@librarian/base/text";
import { type KnowledgeBase, type Purged, purge } from "@librarian/bundle";
import { joinLines } from "./input.ts";
import { purgeTraces } from "./trace.ts";
import type { Reply } from "./types.ts";

export interface ForgetReply extends Reply, Purged {
  traces: number;
  /** The Git commits that still hold it. */
  gitCommits: string[];
}

/** Removes a concept from everything that Librarian keeps, and says what others still hold. */
export async function forget(kb: KnowledgeBase, input: string): Promise<ForgetReply> {
  const purged = await purge(kb, input);
  const { path, paths, deleted, changes, proposals, linkedFrom, warnings } = purged;
  const traces = purgeTraces(kb.root, paths);
  const log = ["log", "--all", "--format=%h"];
  const logged = await kb.git.ask([...log, "--", ...paths.map((name) => name.slice(1))]);
  const renamed = await kb.git.ask([...log, "--follow", "--", path.slice(1)]);
  const gitCommits = [...new Set(`${logged ?? ""}\n${renamed ?? ""}`.split("\n").filter(Boolean))];
  const text = joinLines(
    `${deleted ? "Deleted" : "Purged"} ${path}: gone from ${plural(changes, "change")}, ${plural(proposals, "proposal")}, ${plural(traces, "trace")}, log.md and the caches.`,
    linkedFrom.length > 0 && `Still linked from ${linkedFrom.join(", ")}. Check what those say of it.`,
    gitNotice(gitCommits, logged !== undefined),
    ...warnings,
  );
  return { text, ...purged, traces, gitCommits };
}

function gitNotice(commits: string[], hasRepository: boolean): string {
  if (commits.length === 0) return hasRepository ? "Git holds no copy." : "No Git repository was found here to check.";
  return `Git still holds it, with its lines in log.md and index.md, in ${plural(commits.length, "commit")} (${commits.slice(0, 10).join(", ")}), as does every clone. Only rewriting that history removes it.`;
}
