import { BACKENDS, profileFolders } from "@librarian/harness/backends";
import { findProgram } from "@librarian/harness/locate";
import { locationSettings, pointsIntoNamedProfile } from "../harnesses.ts";
import { missingTokens, planSettings, settingsFile, storedSettings, type Values } from "../settings-file.ts";
import type { Component, Installation } from "../types.ts";

/** The settings that name a program. */
const PROGRAMS = [
  "BUN_COMMAND",
  ...Object.values(BACKENDS).flatMap(({ settingFor }) => [settingFor.command, settingFor.interpreter ?? []].flat()),
];

/** The settings file. It must be private, hold both tokens and `chosen`, and name the programs that a client's short PATH may lack. */
export function settingsComponent(installation: Installation, chosen: Values = {}): Component {
  const { home, host } = installation;
  const file = settingsFile(home);
  return {
    name: "Settings file",
    file,
    removal: () => [],
    plan() {
      const stored = storedSettings(home);
      const faults: string[] = [];
      const tokens = missingTokens(stored);
      const changes: Values = { ...tokens };
      if (pointsIntoNamedProfile(installation, stored.OMP_AGENT_DIR)) {
        changes.OMP_AGENT_DIR = profileFolders("omp", host).ordinary;
        faults.push("OMP_AGENT_DIR points into a named profile");
      }
      const found = Object.entries({ BUN_COMMAND: installation.server.command, ...locationSettings(installation) });
      const missing = found.filter(([name]) => !stored[name]);
      const moved = found.filter(
        ([name]) => PROGRAMS.includes(name) && stored[name] && !findProgram(stored[name], host),
      );
      faults.push(...moved.map(([name]) => `${name} names a program that is not there`));

      const edit = planSettings(home, { ...changes, ...Object.fromEntries([...missing, ...moved]), ...chosen });
      if (!edit) return { edits: [], status: "ok", detail: file };
      const edits = [edit];
      if (!edit.before)
        return { edits, status: "warn", detail: `${file} does not exist`, remedy: "Run `librarian setup`." };
      if (planSettings(home, {})) faults.push("other users can read it");
      if (faults.length > 0) return { edits, status: "fail", detail: `${file}: ${faults.join("; ")}` };
      const lacking = [...Object.keys(tokens), ...missing.map(([name]) => name)];
      return { edits, status: "warn", detail: `${file} lacks ${lacking.join(", ")}` };
    },
  };
}
