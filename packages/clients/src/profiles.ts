import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { absolute, movable } from "./folders.ts";
import { namesIn } from "./scan.ts";
import type { Machine } from "./types.ts";

/** One profile of Hermes or OMP. */
export interface Profile {
  harness: "hermes" | "omp";
  /** `default`, or the profile's own name. */
  name: string;
  /** Holds the profile's files and its `skills/`. */
  folder: string;
  /** The file that lists its MCP servers, and the key of the list. */
  file: string;
  key: string;
}

/** The folder of Hermes's default profile, even where `HERMES_HOME` names another profile. */
function hermesRoot(machine: Machine): string {
  const folder = movable(machine, "HERMES_HOME", ".hermes");
  return basename(dirname(folder)) === "profiles" ? dirname(dirname(folder)) : folder;
}

/** The folder that holds OMP's `agent/` and `profiles/`. */
function ompRoot(machine: Machine): string {
  return movable(machine, "OMP_HOME", join(machine.home, machine.env.PI_CONFIG_DIR || ".omp"));
}

/** The folder of OMP's default profile. A variable that points into a named profile is passed over. */
function ompAgentFolder(machine: Machine): string {
  const named = [machine.env.OMP_AGENT_DIR, machine.env.PI_CODING_AGENT_DIR]
    .flatMap((path) => (path ? [absolute(path, machine.home)] : []))
    .find((path) => !isInNamedOmpProfile(machine, path));
  return named ?? join(ompRoot(machine), "agent");
}

export function isInNamedOmpProfile(machine: Machine, path: string): boolean {
  const folder = absolute(path, machine.home);
  return folder.startsWith(join(ompRoot(machine), "profiles") + sep) || /\/profiles\/[^/]+\/agent$/.test(folder);
}

/** A harness's default profile, whether or not it exists yet, then each named one. */
export function profilesOf(machine: Machine, harness: Profile["harness"]): Profile[] {
  const hermes = harness === "hermes";
  const profile = (name: string, folder: string): Profile => ({
    harness,
    name,
    folder,
    file: join(folder, hermes ? "config.yaml" : "mcp.json"),
    key: hermes ? "mcp_servers" : "mcpServers",
  });
  const named = join(hermes ? hermesRoot(machine) : ompRoot(machine), "profiles");
  return [
    profile("default", hermes ? hermesRoot(machine) : ompAgentFolder(machine)),
    ...namesIn(named)
      .filter((name) => existsSync(join(named, name)) && statSync(join(named, name)).isDirectory())
      .map((name) => profile(name, join(named, name, hermes ? "" : "agent"))),
  ];
}
