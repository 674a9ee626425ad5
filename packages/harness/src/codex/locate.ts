import { expandPath, findProgram, installerFolders } from "../locate.ts";
import type { AdapterOptions, HostWith } from "../types.ts";

export const SETTINGS = ["CODEX_COMMAND", "CODEX_HOME", "CODEX_MODEL", "CODEX_PROVIDER"] as const;
export type CodexSetting = (typeof SETTINGS)[number];
export type CodexHost = HostWith<CodexSetting>;
export type CodexOptions = AdapterOptions<CodexSetting>;

export function findCodex(host: CodexHost): string | undefined {
  return findProgram(host.CODEX_COMMAND || "codex", host, installerFolders(host));
}

/** The folder of the user's own Codex settings and login. */
export function codexHome(host: CodexHost): string {
  return expandPath(host.CODEX_HOME || host.env.CODEX_HOME || "~/.codex", host);
}
