import { join } from "node:path";
import { expandPath, findProgram, homeOf, installerFolders } from "../locate.ts";
import type { AdapterOptions, HostWith } from "../types.ts";

export const SETTINGS = ["CLAUDE_CODE_COMMAND", "CLAUDE_CODE_MODEL", "CLAUDE_CONFIG_DIR"] as const;
export type ClaudeSetting = (typeof SETTINGS)[number];
export type ClaudeHost = HostWith<ClaudeSetting>;
export type ClaudeOptions = AdapterOptions<ClaudeSetting>;

export function findClaude(host: ClaudeHost): string | undefined {
  const folders = [...installerFolders(host), join(homeOf(host), ".claude/local")];
  return findProgram(host.CLAUDE_CODE_COMMAND || "claude", host, folders);
}

/** The folder of Claude Code's settings and login, if the user has moved it from `~/.claude`. */
export function movedFolder(host: ClaudeHost): string | undefined {
  const folder = host.CLAUDE_CONFIG_DIR || host.env.CLAUDE_CONFIG_DIR;
  return folder ? expandPath(folder, host) : undefined;
}
