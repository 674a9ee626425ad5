import type { BackendEntry } from "../backend-entry.ts";
import { findOmp, namedFolder, type OmpSetting, ompFolders, SETTINGS } from "./locate.ts";

export const omp = {
  title: "OMP",
  automatic: true,
  settings: SETTINGS,
  settingFor: { command: "OMP_COMMAND", model: "OMP_MODEL", provider: "OMP_PROVIDER" },
  toolPrefix: "mcp__librarian_okf_",
  requestChars: 1400,
  find: findOmp,
  load: async () => (await import("./adapter.ts")).ompAdapter,
  profile: {
    folders: ompFolders,
    namedFolder,
    settingFor: { root: "OMP_HOME", worker: "OMP_PROFILE_AGENT_DIR", ordinary: "OMP_AGENT_DIR" },
    serversFile: "mcp.json",
    serversKey: "mcpServers",
  },
} satisfies BackendEntry<OmpSetting>;
