import type { BackendEntry } from "../backend-entry.ts";
import { type ClaudeSetting, findClaude, SETTINGS } from "./locate.ts";

export const claudeCode = {
  title: "Claude Code",
  automatic: false,
  settings: SETTINGS,
  settingFor: { command: "CLAUDE_CODE_COMMAND", model: "CLAUDE_CODE_MODEL", login: "CLAUDE_CONFIG_DIR" },
  toolPrefix: "mcp__librarian-okf__",
  requestChars: 1900,
  find: findClaude,
  load: async () => (await import("./adapter.ts")).claudeAdapter,
} satisfies BackendEntry<ClaudeSetting>;
