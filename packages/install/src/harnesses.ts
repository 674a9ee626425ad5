import { join } from "node:path";
import type { Machine } from "@librarian/clients";
import type { Adapter } from "@librarian/harness";
import {
  BACKEND_NAMES,
  BACKENDS,
  type Backend,
  backendTitles,
  type HarnessOptions,
  type Host,
  hasProfile,
  installedBackends,
  isAutomatic,
  type ProfileBackend,
  profileLayout,
} from "@librarian/harness/backends";
import { expandPath, findProgram, homeOf } from "@librarian/harness/locate";
import { isInNamedOmpProfile } from "@librarian/harness/omp/locate";
import type { Values } from "./settings-file.ts";
import type { Installation } from "./types.ts";

/** The variables that move clients' config files, and that Codex withholds from the servers that it starts. */
const WITHHELD_FOLDERS = ["CODEX_HOME", "XDG_CONFIG_HOME"];

/** The host, without any setting that names a program which has since moved. */
export function currentHost({ host }: Installation): Host {
  const current = { ...host };
  for (const backend of BACKEND_NAMES) {
    const name = BACKENDS[backend].settingFor.command;
    const command = host[name];
    if (command?.includes("/") && !findProgram(command, host)) current[name] = undefined;
  }
  return current;
}

/** The harnesses on this machine, the preferred one first. */
export function installedHarnesses(installation: Installation): Backend[] {
  return installedBackends(currentHost(installation));
}

/** How to choose an installed harness that is never used unasked, if no backend is set or found. */
export function backendOffer(installation: Installation): string | undefined {
  const offered = installedHarnesses(installation);
  if (offered.length === 0 || offered.some(isAutomatic) || chosenBackend(installation)) return undefined;
  const commands = offered.map((backend) => `\`librarian setup --backend ${backend}\``).join(" or ");
  return `${backendTitles("or", offered)} can answer and file instead, on your subscription. To allow that, run ${commands}.`;
}

export function harnessOptions(installation: Installation, backend: Backend): HarnessOptions {
  return { ...currentHost(installation), backend, relay: installation.relay };
}

export function adapterOf(installation: Installation, backend: Backend): Adapter {
  return installation.createAdapter(harnessOptions(installation, backend));
}

/** Where clients' files are looked for. */
export function machineOf({ host, platform, systemRoot }: Installation): Machine {
  return { home: homeOf(host), platform, systemRoot, env: host.env };
}

/**
 * The settings with which a server finds the harnesses when it has none of this shell's variables:
 * each program's absolute path, and each folder that is not the usual one. A harness that is never used unasked is
 * included only if it is the `chosen` one.
 */
export function locationSettings(installation: Installation, chosen = chosenBackend(installation)): Values {
  const host = currentHost(installation);
  const values = givenFolders(WITHHELD_FOLDERS, host);
  for (const backend of installedBackends(host).filter((name) => isAutomatic(name) || name === chosen)) {
    const { login } = BACKENDS[backend].settingFor;
    if (login) Object.assign(values, givenFolders([login], host));
    Object.assign(values, programLocations(backend, host));
    if (hasProfile(backend)) Object.assign(values, folderLocations(backend, host));
  }
  return values;
}

/** The value of `LIBRARIAN_AGENT_BACKEND`, which may name no installed harness. */
export function chosenBackend({ host }: Installation): string | undefined {
  return host.env.LIBRARIAN_AGENT_BACKEND?.trim().toLowerCase();
}

/** Those of these variables that are set, as absolute paths. */
function givenFolders(variables: string[], host: Host): Values {
  const given = variables.filter((name) => host.env[name]);
  return Object.fromEntries(given.map((name) => [name, expandPath(host.env[name] ?? "", host)]));
}

function programLocations(backend: Backend, host: Host): Values {
  const { command, interpreter } = BACKENDS[backend].settingFor;
  const values: Values = {};
  const given = interpreter && host[interpreter];
  const interpreterPath = given && findProgram(given, host);
  if (interpreter && interpreterPath) values[interpreter] = interpreterPath;
  const program = BACKENDS[backend].find(host);
  if (program !== interpreterPath) values[command] = program;
  return values;
}

function folderLocations(backend: ProfileBackend, host: Host): Values {
  const { folders, settingFor } = profileLayout(backend);
  const { root, ordinary, worker } = folders(host);
  const usual = folders({ env: { HOME: homeOf(host) } });
  const underRoot = (usualFolder: string) => join(root, usualFolder.slice(usual.root.length));
  const values: Values = {};
  if (root !== usual.root) values[settingFor.root] = root;
  if (worker !== underRoot(usual.worker)) values[settingFor.worker] = worker;
  if (settingFor.ordinary && ordinary !== underRoot(usual.ordinary)) values[settingFor.ordinary] = ordinary;
  return values;
}

/** Whether a value of `OMP_AGENT_DIR` is a named profile's folder, where the default profile's belongs. */
export function pointsIntoNamedProfile({ host }: Installation, value: string | undefined): boolean {
  return Boolean(value && isInNamedOmpProfile(host, value));
}
