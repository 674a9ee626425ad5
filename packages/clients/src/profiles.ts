import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Host, type ProfileBackend, profileLayout } from "@librarian/harness/backends";
import { absolute } from "./folders.ts";
import { namesIn } from "./scan.ts";
import type { Machine } from "./types.ts";

/** One profile of Hermes or OMP. */
export interface Profile {
  harness: ProfileBackend;
  /** `default`, or the profile's own name. */
  name: string;
  /** Holds the profile's files and its `skills/`. */
  folder: string;
  /** The file that lists its MCP servers, and the key of the list. */
  file: string;
  key: string;
}

const FOLDER_VARIABLES = ["HERMES_HOME", "OMP_HOME", "OMP_AGENT_DIR", "PI_CODING_AGENT_DIR"];

/** A machine's variables as harness settings. A relative folder starts at the home folder, as for every client. */
export function hostOf(machine: Machine): Host {
  const env: Machine["env"] = { ...machine.env, HOME: machine.home };
  for (const name of FOLDER_VARIABLES) env[name] &&= absolute(env[name], machine.home);
  return { ...env, env };
}

/** A harness's default profile, whether or not it exists yet, then each named one. */
export function profilesOf(host: Host, harness: ProfileBackend): Profile[] {
  const layout = profileLayout(harness);
  const { root, ordinary } = layout.folders(host);
  const profile = (name: string, folder: string): Profile => ({
    harness,
    name,
    folder,
    file: join(folder, layout.serversFile),
    key: layout.serversKey,
  });
  const names = namesIn(join(root, "profiles")).filter((name) => isFolder(join(root, "profiles", name)));
  return [profile("default", ordinary), ...names.map((name) => profile(name, layout.namedFolder(root, name)))];
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}
