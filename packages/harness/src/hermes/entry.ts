import type { BackendEntry } from "../backend-entry.ts";
import { findHermes, type HermesSetting, hermesFolders, namedFolder, SETTINGS } from "./locate.ts";

export const hermes = {
  title: "Hermes",
  automatic: true,
  settings: SETTINGS,
  settingFor: {
    command: "HERMES_COMMAND",
    interpreter: "HERMES_PYTHON",
    model: "HERMES_MODEL",
    provider: "HERMES_PROVIDER",
  },
  toolPrefix: "mcp__librarian_okf__",
  requestChars: 4100,
  find: findHermes,
  load: async () => (await import("./adapter.ts")).hermesAdapter,
  profile: {
    folders: hermesFolders,
    namedFolder,
    settingFor: { root: "HERMES_HOME", worker: "HERMES_PROFILE_HOME" },
    serversFile: "config.yaml",
    serversKey: "mcp_servers",
  },
} satisfies BackendEntry<HermesSetting>;
