/** Environment variables. */
export type Variables = Record<string, string | undefined>;

/** Where clients' files are looked for. */
export interface Machine {
  home: string;
  /** The variables that move clients' folders (`CODEX_HOME`, `HERMES_HOME`, ...) and that entries refer to. */
  env: Variables;
  platform: NodeJS.Platform;
  /** The folder that the agent works in. Without it, no project file is read. */
  project?: string;
  /** The folder that holds `etc/` and `Library/`. The default is `/`. */
  systemRoot?: string;
}

/** `custom` is the file named by `MCP_LIBRARIAN_CONFIG`. */
export type ClientId =
  | "custom"
  | "claude-code"
  | "claude-desktop"
  | "codex"
  | "cursor"
  | "vscode"
  | "gemini"
  | "opencode"
  | "windsurf"
  | "zed"
  | "hermes"
  | "omp";

/** `local` is a user's private setting for one project; `project` is a file that came with the project. */
export type Scope = "managed" | "local" | "project" | "user" | "plugin";

/** How to reach a server, with variables filled in. It may hold credentials: never store or show it. */
export type Connection =
  | { transport: "stdio"; command: string; args: string[]; env: Record<string, string>; cwd?: string }
  | { transport: "http" | "sse"; url: string; headers: Record<string, string> };

/** Why a server is not to be started. */
export type NotStarted =
  /** Switched off in its client. */
  | "disabled"
  /** A project's server, with no approval on record. */
  | "unapproved"
  /** It needs a value that only its client can supply. */
  | "unresolved"
  /** It uses a transport that Librarian does not speak. */
  | "unsupported"
  /** Its client could not start it either. */
  | "invalid"
  /** Its client uses another entry of the same name. */
  | "shadowed"
  /** Librarian's own entry. */
  | "self";

/** Where an entry was found. */
export interface Origin {
  client: ClientId;
  file: string;
  scope: Scope;
  /** The Hermes or OMP profile, or the plugin or extension, that holds it. */
  owner?: string;
}

/** The tools that a client lets through, where the entry narrows them. */
export interface ToolFilter {
  include?: string[];
  exclude?: string[];
}

/** One server in one config file. `reason` and `warnings` name variables and fields, never their values. */
export type ServerEntry = Origin & { name: string } & (
    | { state: "enabled"; connection: Connection; tools: ToolFilter; warnings: string[] }
    | { state: NotStarted; reason: string; connection?: undefined }
  );

/** A file that could not be read. The message holds none of its text. */
export interface FileProblem {
  client: ClientId;
  file: string;
  message: string;
}

export interface Discovery {
  /** In order of client, then of precedence within the client. */
  servers: ServerEntry[];
  problems: FileProblem[];
}

/** A folder that holds `<name>/SKILL.md`; Hermes also allows `<category>/<name>/SKILL.md`. */
export interface SkillFolder {
  /** Absolute, with symbolic links resolved. */
  path: string;
  scope: Scope;
  /** Every client that reads it. */
  clients: ClientId[];
  /** The Hermes or OMP profile, or the plugin or extension, that holds it. */
  owner?: string;
}
