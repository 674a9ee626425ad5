import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { messageOf } from "@librarian/base/errors";
import { formatOf, isTable, parseConfig, readText, type Table, valueAt } from "./document.ts";
import { type Dialect, readEntry } from "./entry.ts";
import { isWithin, keptOutOf } from "./project-reach.ts";
import type { ClientId, FileProblem, Machine, Origin, Scope, ServerEntry, Variables } from "./types.ts";

/** What Librarian knows about one client. */
export interface Client {
  id: ClientId;
  title: string;
  /** Its entries, the highest precedence first. */
  servers(scan: Scan): ServerEntry[];
  skills?(scan: Scan): SkillPlace[];
}

export interface SkillPlace {
  path: string;
  scope: Scope;
  owner?: string;
}

/** One pass over one client's files. A file that cannot be read counts as empty, and is noted in `problems`. */
export class Scan {
  readonly problems: FileProblem[] = [];
  /** The working folder, then the root of its Git repository where that differs. The home folder is no project. */
  readonly projects: string[];
  /** The same, with every folder between them, the nearest first. */
  readonly ancestors: string[];
  readonly #tables = new Map<string, Table>();

  constructor(
    readonly client: ClientId,
    readonly machine: Machine,
  ) {
    const upward = machine.project ? foldersUpToGitRoot(resolve(machine.project)) : [];
    const isProject = (folder: string) => realPath(folder) !== realPath(machine.home);
    this.ancestors = upward.filter(isProject);
    this.projects = upward.filter((_, index) => index === 0 || index === upward.length - 1).filter(isProject);
  }

  read(file: string): Table {
    const table = this.#tables.get(file) ?? this.#attempt(file, (text) => parseConfig(text, formatOf(file)));
    this.#tables.set(file, table);
    return table;
  }

  /** The variables of a `.env` file. */
  variables(file: string): Variables {
    return this.#attempt(file, (text) => parseEnv(text) as Variables);
  }

  /** The servers in the table at `path` of a file. */
  entries(origin: Omit<Origin, "client">, path: string[], dialect: Dialect): ServerEntry[] {
    return this.entriesOf(origin, this.serversAt(origin.file, path), dialect);
  }

  /** The table of servers at `path` of a file. Anything else there is reported. */
  serversAt(file: string, path: string[]): Table {
    const table = valueAt(this.read(file), ...path) ?? {};
    if (isTable(table)) return table;
    this.report(file, `${path.join(".")} is not an object of named servers`);
    return {};
  }

  entriesOf(origin: Omit<Origin, "client">, table: Table, dialect: Dialect): ServerEntry[] {
    // A user's own server starts in the home folder, so that it loads no code from a project that nobody approved.
    const inProject = origin.scope === "project" || origin.scope === "local";
    const folder = dialect.folder ?? (inProject ? this.projects[0] : undefined) ?? this.machine.home;
    // A folder above the home, such as `/`, is where a desktop client starts, and holds the user's own programs.
    const untrusted = this.projects.filter((project) => !isWithin(project, this.machine.home));
    const isApproved = inProject || dialect.trustsProject || this.client === "custom";
    const guarded = isApproved ? dialect : keptOutOf(untrusted, dialect);
    return Object.entries(table).map(([name, raw]) =>
      readEntry({ client: this.client, ...origin, name }, raw, { ...guarded, folder }, this.machine.home),
    );
  }

  /** Skill folders under the home folder and under the project. */
  skillPlaces(user: string[], project: string[]): SkillPlace[] {
    return [
      ...this.projects.flatMap((root) =>
        project.map((path) => ({ path: join(root, path), scope: "project" as const })),
      ),
      ...user.map((path) => ({ path: resolve(this.machine.home, path), scope: "user" as const })),
    ];
  }

  report(file: string, message: string): void {
    this.problems.push({ client: this.client, file, message });
  }

  #attempt<Value>(file: string, parse: (text: string) => Record<string, Value>): Record<string, Value> {
    try {
      return parse(readText(file) ?? "");
    } catch (error) {
      this.report(file, messageOf(error));
      return {};
    }
  }
}

/** A path with symbolic links resolved, as far as it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return join(realPath(dirname(resolve(path))), basename(path));
  }
}

/** The names in a folder that are not hidden, in order. None where it cannot be listed. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !name.startsWith("."))
      .sort();
  } catch {
    return [];
  }
}

/** What a table keyed by folder holds for this folder, under any spelling of its path. */
export function forFolder(table: Table, folder: string): unknown {
  return valueAt(table, folder) ?? valueAt(table, realPath(folder)) ?? valueAt(table, `${folder}/`);
}

/** One table laid over another, key by key at every depth. */
export function overlay(weaker: unknown, stronger: unknown): unknown {
  if (!isTable(weaker) || !isTable(stronger)) return stronger;
  const laid = Object.entries(stronger).map(([key, value]) => [key, overlay(valueAt(weaker, key), value)]);
  return { ...weaker, ...Object.fromEntries(laid) };
}

/** The servers of the first table, each laid over the entries of its name in the weaker tables that follow. */
export function mergedServers([strongest = {}, ...weaker]: Table[]): Table {
  const merged = (name: string) =>
    [strongest[name], ...weaker.map((table) => valueAt(table, name)).filter(isTable)].reduceRight((under, over) =>
      overlay(under, over),
    );
  return Object.fromEntries(Object.keys(strongest).map((name) => [name, merged(name)]));
}

/** The folder and those above it, up to the root of its Git repository. Outside a repository, only the folder. */
function foldersUpToGitRoot(start: string): string[] {
  const folders = [start];
  for (let folder = start; !existsSync(join(folder, ".git")); folder = dirname(folder)) {
    if (dirname(folder) === folder) return [start];
    folders.push(dirname(folder));
  }
  return folders;
}
