import { accessSync, constants, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { Env } from "./types.ts";

/** The name of the private MCP server in a worker profile. */
export const SERVER_NAME = "librarian-okf";
/** The name of the worker profile, unless a setting gives another. */
export const WORKER_PROFILE = "librarian";

interface HasEnv {
  env: Env;
}

/** Whether this process was started, however indirectly, by a worker. */
export function insideWorker(env: Env): boolean {
  return Boolean(env.LIBRARIAN_WORKER);
}

/** Where installers put programs. A client started from the desktop has a short PATH, which may lack these. */
export function installerFolders(host: HasEnv): string[] {
  return [join(homeOf(host), ".local/bin"), join(homeOf(host), ".bun/bin")];
}

/** The absolute path of an executable that is given by its path or its name. */
export function findProgram(program: string, host: HasEnv, moreFolders: string[] = []): string | undefined {
  if (program.includes("/")) return [expandPath(program, host)].find(isExecutable);
  // A relative PATH entry would run a program out of whatever project the client works in.
  const folders = [...(host.env.PATH ?? "").split(delimiter).filter(isAbsolute), ...moreFolders];
  return folders.map((folder) => join(folder, program)).find(isExecutable);
}

/** The environment without the variables that `names` matches. */
export function withoutVariables(env: Env, names: RegExp): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
}

/** The user's home folder. */
export function homeOf(host: HasEnv): string {
  return host.env.HOME || homedir();
}

/** An absolute path, in which `~` stands for the home folder. */
export function expandPath(path: string, host: HasEnv): string {
  return resolve(path.replace(/^~(?=\/|$)/, () => homeOf(host)));
}

/** A file's text, or the empty string if it cannot be read. */
export function textOrEmpty(path: string): string {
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
