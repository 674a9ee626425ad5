import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { ProfileFolders } from "../backend-entry.ts";
import { expandPath, findProgram, installerFolders, textOrEmpty, WORKER_PROFILE } from "../locate.ts";
import type { AdapterOptions, HostWith } from "../types.ts";

export const SETTINGS = [
  "HERMES_COMMAND",
  "HERMES_HOME",
  "HERMES_PROFILE_HOME",
  "HERMES_PYTHON",
  "HERMES_MODEL",
  "HERMES_PROVIDER",
] as const;
export type HermesSetting = (typeof SETTINGS)[number];
export type HermesHost = HostWith<HermesSetting>;
export type HermesOptions = AdapterOptions<HermesSetting>;

/** The `hermes` program. If there is none, the interpreter that `HERMES_PYTHON` names. */
export function findHermes(host: HermesHost): string | undefined {
  const checkout = join(hermesFolders(host).root, "hermes-agent");
  const folders = [...installerFolders(host), join(checkout, "venv/bin"), join(checkout, ".venv/bin")];
  const command = findProgram(host.HERMES_COMMAND || "hermes", host, folders);
  return command ?? (host.HERMES_PYTHON ? findProgram(host.HERMES_PYTHON, host) : undefined);
}

export function namedFolder(root: string, name: string): string {
  return join(root, "profiles", name);
}

/** `HERMES_HOME` may name either the root or one of the profiles under it. */
export function hermesFolders(host: HermesHost): ProfileFolders {
  const home = expandPath(host.HERMES_HOME || host.env.HERMES_HOME || "~/.hermes", host);
  const isNamedProfile = basename(dirname(home)) === "profiles";
  const root = isNamedProfile ? dirname(dirname(home)) : home;
  const worker = expandPath(host.HERMES_PROFILE_HOME || namedFolder(root, WORKER_PROFILE), host);
  const chosen = isNamedProfile ? home : namedFolder(root, activeProfileName(root));
  const isWorker = chosen === worker && basename(worker) === WORKER_PROFILE;
  const active = existsSync(chosen) && !isWorker ? chosen : root;
  return { root, ordinary: root, active, worker };
}

function activeProfileName(root: string): string {
  return textOrEmpty(join(root, "active_profile")).trim() || "default";
}
