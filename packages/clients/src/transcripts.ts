import { join } from "node:path";
import type { Backend } from "@librarian/harness";
import glob from "fast-glob";
import { claudeFolder } from "./known/claude-code.ts";
import { codexFolder } from "./known/codex.ts";
import { hostOf, profilesOf } from "./profiles.ts";
import type { Machine } from "./types.ts";

/** The files in which the user's clients keep conversations. Those of Claude Code's and OMP's sub-agents lie deeper. */
export async function transcriptFiles(machine: Machine): Promise<{ client: Backend; file: string }[]> {
  const host = hostOf(machine);
  const find = async (client: Backend, cwd: string, pattern: string) => {
    const files = await glob(pattern, { cwd, absolute: true, dot: true, deep: 6, suppressErrors: true });
    return files.map((file) => ({ client, file }));
  };
  const found = await Promise.all([
    find("claude-code", join(claudeFolder(machine), "projects"), "*/*.jsonl"),
    find("codex", codexFolder(machine), "{sessions,archived_sessions}/**/rollout-*.jsonl"),
    ...profilesOf(host, "hermes").map(({ folder }) => find("hermes", folder, "state.db")),
    ...profilesOf(host, "omp").map(({ folder }) => find("omp", join(folder, "sessions"), "*/*.jsonl")),
  ]);
  return found.flat();
}
