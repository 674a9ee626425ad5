import type { Adapter } from "./adapter.ts";
import type { AdapterOptions, HostWith } from "./types.ts";

/**
 * One row of the table in `backends.ts`. `Setting` is the names of the backend's settings.
 * An entry is imported before `tools/list`, so anything heavy belongs behind `load`.
 */
export interface BackendEntry<Setting extends string> {
  /** The harness's name in messages. */
  title: string;
  /** Whether it runs workers merely by being installed. Otherwise `LIBRARIAN_AGENT_BACKEND` must name it. */
  automatic: boolean;
  /** Every setting that it reads. docs/harnesses.md explains them. */
  settings: readonly Setting[];
  /** Which of them name the program, the interpreter that runs it, the model, its provider, and the folder of the login. */
  settingFor: { command: Setting; interpreter?: Setting; model: Setting; provider?: Setting; login?: Setting };
  /** What the harness puts before the name of each of the private server's tools. */
  toolPrefix: string;
  /** About how many characters the harness adds to a model request: its system prompt, and any tools of its own. */
  requestChars: number;
  /** The absolute path of its program, or undefined if it is not installed. Starts no process. */
  find(host: HostWith<Setting>): string | undefined;
  /** Imports the code that runs its workers. */
  load(): Promise<(options: AdapterOptions<Setting>) => Adapter>;
  /** Given only if its workers run in a profile of their own. `integrate` then registers with its other profiles. */
  profile?: ProfileLayout<Setting>;
}

/** How a harness lays out its profiles on disk. */
export interface ProfileLayout<Setting extends string> {
  folders(host: HostWith<Setting>): ProfileFolders;
  /** The folder of the profile called `name`. */
  namedFolder(root: string, name: string): string;
  /** The settings that move these folders. */
  settingFor: { root: Setting; worker: Setting; ordinary?: Setting };
  /** The file in a profile that lists its MCP servers, and the key of that list. */
  serversFile: string;
  serversKey: string;
}

/** Where a harness keeps its profiles. The folders may not exist. */
export interface ProfileFolders {
  /** The folder that holds `profiles/`. */
  root: string;
  /** The default profile. */
  ordinary: string;
  /** The profile that the user works in, whose model settings the worker inherits. */
  active: string;
  worker: string;
}
