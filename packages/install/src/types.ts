import type { FileEdit, HookClient, Registrable, Scaffold } from "@librarian/clients/edit";
import type { AdapterFactory, Command, Env, Host } from "@librarian/harness";
import type { InstallRecord } from "./install-record.ts";

/** This copy of Librarian on this machine. */
export interface Installation {
  /** `LIBRARIAN_HOME` */
  home: string;
  /** The settings that find the harnesses. Its `env` is the settings file with the environment laid over it. */
  host: Host;
  /** The process's own environment, without the settings file. */
  shell: Env;
  platform: NodeJS.Platform;
  /** The folder that holds `etc/` and `Library/`. The default is `/`. */
  systemRoot?: string;
  /** The path of `scripts/librarian`. */
  launcher: string;
  /** How a client starts the built public server. */
  server: Command;
  /** How a worker starts the built relay. */
  relay: Command;
  /** The result of `loadAllBackends`. */
  createAdapter: AdapterFactory;
  /** Names, in lower case, of further profiles that get neither the public server nor the routing skill. */
  isolatedProfiles: string[];
}

/** One thing that `integrate` installs and `doctor` checks, such as a client's entry. Both call `plan`. */
export interface Component {
  name: string;
  /** The file that a message about it names. */
  file: string;
  /** The client that it belongs to, if that is not a harness. */
  client?: Registrable;
  /** The client whose hooks it is, if it is hooks. */
  hooksOf?: HookClient;
  /** Reads files and writes none. It throws when a file is not safe to change. */
  plan(): Plan;
  /** The edits that uninstall it. */
  removal(): FileEdit[];
  /** Takes it out of the record after its removal. Without this, its `file` is taken out. */
  forget?(record: InstallRecord): void;
}

export interface Plan {
  edits: FileEdit[];
  /** The state of the component before the edits. */
  status: "ok" | "warn" | "fail";
  detail: string;
  /** What to do, where `integrate` alone is not the answer. */
  remedy?: string;
  /** What to tell the user once the edits are made. */
  advice?: string;
  /** Whether the component must be planned once more after these edits. */
  planAgain?: boolean;
  /** Set when the edits put something of ours into a file of the user's. */
  claim?: { scaffold?: Scaffold };
  /** Records whatever else must be known later, once the edits are made. */
  remember?(record: InstallRecord): void;
}

/** What `integrate` did, or in a dry run would do, about one component. */
export type Outcome = { name: string } & (
  | { result: "unchanged" }
  | { result: "changed"; edits: FileEdit[]; advice?: string }
  | { result: "failed"; message: string }
);
