import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { Backend, Env, Host } from "./types.ts";

export type { Backend, HarnessSettings, Host } from "./types.ts";

/** The name of the private MCP server in a worker profile. */
export const SERVER_NAME = "librarian-okf";
/** The name of the worker profile, unless a setting gives another. */
const WORKER_PROFILE = "librarian";

/** Where a harness keeps its profiles. None of these need exist. */
export interface ProfileFolders {
  /** The folder that holds `profiles/`. */
  root: string;
  /** The default profile. */
  ordinary: string;
  /** The profile that the user works in, whose model settings the worker inherits. */
  active: string;
  worker: string;
}

/** Whether this process was started, however indirectly, by a worker. */
export function insideWorker(env: Env): boolean {
  return Boolean(env.LIBRARIAN_WORKER);
}

/** The installed harnesses, the preferred one first. */
export function installedBackends(host: Host): Backend[] {
  return (["hermes", "omp"] as const).filter((backend) => findHarness(backend, host));
}

/** The harness's executable. For a Hermes that only `HERMES_PYTHON` names, that interpreter. */
export function findHarness(backend: Backend, host: Host): string | undefined {
  // A client started from the desktop has a short PATH, so the installers' own folders are searched too.
  const installerFolders = [join(homeOf(host), ".local/bin"), join(homeOf(host), ".bun/bin")];
  if (backend === "omp") return findProgram(host.OMP_COMMAND || "omp", host, installerFolders);

  const checkout = join(hermesFolders(host).root, "hermes-agent");
  const folders = [...installerFolders, join(checkout, "venv/bin"), join(checkout, ".venv/bin")];
  const command = findProgram(host.HERMES_COMMAND || "hermes", host, folders);
  return command ?? (host.HERMES_PYTHON ? findProgram(host.HERMES_PYTHON, host) : undefined);
}

/** The absolute path of an executable that is given by its path or its name. */
export function findProgram(program: string, host: Host, moreFolders: string[] = []): string | undefined {
  if (program.includes("/")) return [expand(program, host)].find(isExecutable);
  // A relative PATH entry would run a program out of whatever project the client works in.
  const folders = [...(host.env.PATH ?? "").split(delimiter).filter(isAbsolute), ...moreFolders];
  return folders.map((folder) => join(folder, program)).find(isExecutable);
}

/** The harness's profile folders under these settings. */
export function profileFolders(backend: Backend, host: Host): ProfileFolders {
  return backend === "hermes" ? hermesFolders(host) : ompFolders(host);
}

/** The user's home folder. */
export function homeOf(host: Host): string {
  return host.env.HOME || homedir();
}

function hermesFolders(host: Host): ProfileFolders {
  const home = expand(host.HERMES_HOME || host.env.HERMES_HOME || "~/.hermes", host);
  const named = basename(dirname(home)) === "profiles";
  const root = named ? dirname(dirname(home)) : home;
  const worker = expand(host.HERMES_PROFILE_HOME || join(root, "profiles", WORKER_PROFILE), host);
  const chosen = named ? home : join(root, "profiles", textOf(join(root, "active_profile")).trim() || "default");
  const isWorker = chosen === worker && basename(worker) === WORKER_PROFILE;
  return { root, ordinary: root, active: existsSync(chosen) && !isWorker ? chosen : root, worker };
}

function ompFolders(host: Host): ProfileFolders {
  const root = expand(host.OMP_HOME || join(homeOf(host), host.env.PI_CONFIG_DIR || ".omp"), host);
  const folderOf = (name: string) => join(root, "profiles", name, "agent");
  const given = host.OMP_AGENT_DIR || host.env.PI_CODING_AGENT_DIR;
  const agentDir = given && expand(given, host);
  const ordinary = agentDir && !/\/profiles\/[^/]+\/agent$/.test(agentDir) ? agentDir : join(root, "agent");

  // OMP_PROFILE is also OMP's own way to choose a profile, and OMP hands it, with PI_PROFILE, to the servers that it
  // starts. A profile that somebody works in is therefore the source of the model settings, never the worker's.
  const setting = host.OMP_PROFILE?.trim();
  const inUse = [host.env.PI_PROFILE, setting].find(
    (name) => name && name !== WORKER_PROFILE && (name === host.env.PI_PROFILE || isOrdinaryOmpProfile(folderOf(name))),
  );
  const workerName = setting && setting !== inUse && setting !== "default" ? setting : WORKER_PROFILE;
  const worker = expand(host.OMP_PROFILE_AGENT_DIR || folderOf(workerName), host);
  return { root, ordinary, active: inUse && inUse !== "default" ? folderOf(inUse) : ordinary, worker };
}

function isOrdinaryOmpProfile(folder: string): boolean {
  const used = ["mcp.json", "config.yml", "models.yml", "agent.db"].some((file) => existsSync(join(folder, file)));
  return used && !textOf(join(folder, "mcp.json")).includes(`"${SERVER_NAME}"`);
}

function expand(path: string, host: Host): string {
  return resolve(path.replace(/^~(?=\/|$)/, () => homeOf(host)));
}

function textOf(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
