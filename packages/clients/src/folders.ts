import { join, resolve } from "node:path";
import type { Machine } from "./types.ts";

/** An absolute path. `~` stands for the home folder, and a relative path starts at `from`. */
export function absolute(path: string, home: string, from = home): string {
  return resolve(
    from,
    path.replace(/^~(?=$|\/)/, () => home),
  );
}

/** The folder that a variable names, or else `fallback` under the home folder. */
export function folderFromEnv({ env, home }: Machine, variable: string, fallback: string): string {
  return absolute(env[variable] || fallback, home);
}

/** `$XDG_CONFIG_HOME`, which command-line tools use on macOS as well. */
export function configFolder(machine: Machine): string {
  return folderFromEnv(machine, "XDG_CONFIG_HOME", ".config");
}

/** Where desktop applications keep their settings. */
export function applicationFolder(machine: Machine): string {
  if (machine.platform === "darwin") return join(machine.home, "Library/Application Support");
  return machine.platform === "win32" ? folderFromEnv(machine, "APPDATA", "AppData/Roaming") : configFolder(machine);
}
