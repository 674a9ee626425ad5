import { existsSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import type { ProfileFolders } from "../backend-entry.ts";
import {
  expandPath,
  findProgram,
  homeOf,
  installerFolders,
  SERVER_NAME,
  textOrEmpty,
  WORKER_PROFILE,
} from "../locate.ts";
import type { AdapterOptions, HostWith } from "../types.ts";

export const SETTINGS = [
  "OMP_COMMAND",
  "OMP_HOME",
  "OMP_AGENT_DIR",
  "OMP_PROFILE_AGENT_DIR",
  "OMP_PROFILE",
  "OMP_MODEL",
  "OMP_PROVIDER",
] as const;
export type OmpSetting = (typeof SETTINGS)[number];
export type OmpHost = HostWith<OmpSetting>;
export type OmpOptions = AdapterOptions<OmpSetting>;

export function findOmp(host: OmpHost): string | undefined {
  return findProgram(host.OMP_COMMAND || "omp", host, installerFolders(host));
}

export function namedFolder(root: string, name: string): string {
  return join(root, "profiles", name, "agent");
}

export function ompFolders(host: OmpHost): ProfileFolders {
  const root = rootOf(host);
  const given = [host.OMP_AGENT_DIR, host.env.PI_CODING_AGENT_DIR].find(
    (path) => path && !isInNamedOmpProfile(host, path),
  );
  const ordinary = given ? expandPath(given, host) : join(root, "agent");

  // OMP_PROFILE is also OMP's own way to choose a profile, and OMP passes it, with PI_PROFILE, to the servers that it
  // starts. If the user works in the profile that it names, the worker copies that profile's model settings instead.
  const setting = host.OMP_PROFILE?.trim();
  const isUsers = (name: string) => name === host.env.PI_PROFILE || holdsUserFiles(namedFolder(root, name));
  const inUse = [host.env.PI_PROFILE, setting].find((name) => name && name !== WORKER_PROFILE && isUsers(name));
  const active = inUse && inUse !== "default" ? namedFolder(root, inUse) : ordinary;

  const workerName = setting && setting !== inUse && setting !== "default" ? setting : WORKER_PROFILE;
  const worker = expandPath(host.OMP_PROFILE_AGENT_DIR || namedFolder(root, workerName), host);
  return { root, ordinary, active, worker };
}

/** The name by which OMP knows the worker profile, or undefined if its folder is not among OMP's profiles. */
export function workerProfileName(host: OmpHost): string | undefined {
  const { root, worker } = ompFolders(host);
  const name = basename(dirname(worker));
  return worker === namedFolder(root, name) ? name : undefined;
}

/** Whether a path belongs to a named profile, and so cannot be the default profile's folder. */
export function isInNamedOmpProfile(host: OmpHost, path: string): boolean {
  const folder = expandPath(path, host);
  return folder.startsWith(join(rootOf(host), "profiles") + sep) || /\/profiles\/[^/]+\/agent$/.test(folder);
}

function rootOf(host: OmpHost): string {
  return expandPath(host.OMP_HOME || join(homeOf(host), host.env.PI_CONFIG_DIR || ".omp"), host);
}

/** Whether a profile has been used, and not as a worker's. */
function holdsUserFiles(folder: string): boolean {
  const used = ["mcp.json", "config.yml", "models.yml", "agent.db"].some((file) => existsSync(join(folder, file)));
  return used && !textOrEmpty(join(folder, "mcp.json")).includes(`"${SERVER_NAME}"`);
}
