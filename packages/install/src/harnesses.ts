import { join } from "node:path";
import type { Machine } from "@librarian/clients";
import { isInNamedOmpProfile } from "@librarian/clients/edit";
import type { Backend, HarnessOptions, Host } from "@librarian/harness";
import { findHarness, findProgram, homeOf, profileFolders } from "@librarian/harness/locate";
import type { Values } from "./settings-file.ts";
import type { Installation } from "./types.ts";

export const BACKENDS = ["hermes", "omp"] as const;
export const TITLES = { hermes: "Hermes", omp: "OMP" };
const COMMAND_SETTINGS = { hermes: "HERMES_COMMAND", omp: "OMP_COMMAND" } as const;

/** The host, without any setting that names a program which has since moved. */
export function currentHost({ host }: Installation): Host {
  const moved = BACKENDS.map((backend) => COMMAND_SETTINGS[backend]).filter(
    (name) => host[name]?.includes("/") && !findProgram(host[name], host),
  );
  return { ...host, ...Object.fromEntries(moved.map((name) => [name, undefined])) };
}

/** The harnesses on this machine, the preferred one first. */
export function installedHarnesses(installation: Installation): Backend[] {
  return BACKENDS.filter((backend) => findHarness(backend, currentHost(installation)));
}

export function harnessOptions(installation: Installation, backend: Backend): HarnessOptions {
  return { ...currentHost(installation), backend, relay: installation.relay };
}

/** Where clients' files are. The harnesses' folders are exactly those that workers are launched from. */
export function machineOf({ host, platform }: Installation): Machine {
  const omp = profileFolders("omp", host);
  const folders = { HERMES_HOME: profileFolders("hermes", host).root, OMP_HOME: omp.root, OMP_AGENT_DIR: omp.ordinary };
  return { home: homeOf(host), platform, env: { ...host.env, ...folders } };
}

/**
 * The settings with which a server finds the harnesses when it has none of this shell's variables:
 * each program's absolute path, and each folder that is not the usual one.
 */
export function locations(installation: Installation): Values {
  const host = currentHost(installation);
  const values: Values = {};
  for (const backend of installedHarnesses(installation)) {
    const program = findHarness(backend, host) as string;
    const python = host.HERMES_PYTHON && findProgram(host.HERMES_PYTHON, host);
    if (backend === "hermes" && python) values.HERMES_PYTHON = python;
    if (program !== python) values[COMMAND_SETTINGS[backend]] = program;

    const { root, ordinary, worker } = profileFolders(backend, host);
    const usual = profileFolders(backend, { env: { HOME: homeOf(host) } });
    const [rootName, workerName] =
      backend === "hermes" ? ["HERMES_HOME", "HERMES_PROFILE_HOME"] : ["OMP_HOME", "OMP_PROFILE_AGENT_DIR"];
    if (root !== usual.root) values[rootName] = root;
    if (worker !== join(root, usual.worker.slice(usual.root.length))) values[workerName] = worker;
    if (backend === "omp" && ordinary !== join(root, "agent")) values.OMP_AGENT_DIR = ordinary;
  }
  return values;
}

/** Whether a value of `OMP_AGENT_DIR` is a named profile's folder, where the default profile's belongs. */
export function pointsIntoNamedProfile(installation: Installation, value: string | undefined): boolean {
  return Boolean(value && isInNamedOmpProfile(machineOf(installation), value));
}
