import type { BackendEntry } from "../backend-entry.ts";
import { type CodexSetting, findCodex, SETTINGS } from "./locate.ts";

export const codex = {
  title: "Codex",
  automatic: false,
  settings: SETTINGS,
  settingFor: { command: "CODEX_COMMAND", model: "CODEX_MODEL", provider: "CODEX_PROVIDER", login: "CODEX_HOME" },
  toolPrefix: "librarian-okf/",
  requestChars: 3800,
  find: findCodex,
  load: async () => (await import("./adapter.ts")).codexAdapter,
} satisfies BackendEntry<CodexSetting>;
