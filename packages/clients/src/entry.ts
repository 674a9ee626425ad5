import { messageOf } from "@librarian/base/errors";
import { isTable, stringsAt, type Table } from "./document.ts";
import { absolute } from "./folders.ts";
import { launchesLibrarian, PRIVATE_NAME, SERVER_NAME } from "./librarian-entry.ts";
import type { Connection, NotStarted, Origin, ServerEntry, ToolFilter } from "./types.ts";

/** Thrown while an entry is read, to say why its server is not to be started. */
export class CannotStart extends Error {
  constructor(
    readonly state: NotStarted,
    reason: string,
  ) {
    super(reason);
  }
}

export type Field = "command" | "args" | "env" | "cwd" | "url" | "headers";

/** Fills in the variables of one value, and adds to `unset` the name of each that has no value. */
export type Expand = (text: string, field: Field, unset: Set<string>) => string;

/** How one client reads the entries of one file. */
export interface Dialect {
  /** Says why the entry is switched off, if it is. */
  disabled?(entry: Table, name: string): string | false;
  /** Says why the entry lacks approval, if it does. Without this, a project's entries all lack it. */
  unapproved?(name: string): string | false;
  /** Whether the client records that the user trusts the project. Without this, no project is trusted. */
  trustsProject?: boolean;
  /** Says why the client's policy forbids this server, if it does. */
  forbidden?(name: string, connection: Connection): string | false;
  /** Renames the client's fields to `type`, `command`, `args`, `env`, `cwd`, `url` and `headers`. */
  normalize?(entry: Table): Table;
  expand?: Expand;
  /** Values that the client adds as they are, under the entry's own `env` or `headers`. */
  supplied?(entry: Table): Record<string, string | undefined>;
  /** The file that `supplied` reads, if it reads one. */
  suppliedFrom?(entry: Table): string | undefined;
  tools?(entry: Table): ToolFilter;
  /** Where the server starts, and where a relative `cwd` starts from. */
  folder?: string;
}

const NO_RECORD =
  "It came with the project, and its client keeps no approval that Librarian can read. " +
  "To approve it, list it in the file that MCP_LIBRARIAN_CONFIG names.";

/** Reads one entry by its client's rules. It never throws: a bad entry gets a state that says so. */
export function readEntry(found: Origin & { name: string }, raw: unknown, dialect: Dialect, home: string): ServerEntry {
  try {
    if (!isTable(raw)) throw new CannotStart("invalid", "The entry is not an object.");
    const isOwn = [SERVER_NAME, PRIVATE_NAME].includes(found.name) || launchesLibrarian(raw);
    if (isOwn) throw new CannotStart("self", "This is Librarian.");
    const disabled = dialect.disabled?.(raw, found.name);
    if (disabled) throw new CannotStart("disabled", disabled);
    // Approval comes before expansion, which can read files.
    const unapproved = found.scope === "project" && (dialect.unapproved?.(found.name) ?? NO_RECORD);
    if (unapproved) throw new CannotStart("unapproved", unapproved);

    const unset = new Set<string>();
    const connection = connectionOf(raw, dialect, home, unset);
    const forbidden = dialect.forbidden?.(found.name, connection);
    if (forbidden) throw new CannotStart("disabled", forbidden);
    const warnings = [...unset].map((name) => `${name} is not set in Librarian's environment.`);
    return { ...found, state: "enabled", connection, tools: dialect.tools?.(raw) ?? {}, warnings };
  } catch (error) {
    return { ...found, state: error instanceof CannotStart ? error.state : "invalid", reason: messageOf(error) };
  }
}

function connectionOf(raw: Table, dialect: Dialect, home: string, unset: Set<string>): Connection {
  const entry = dialect.normalize?.(raw) ?? raw;
  const text = (value: unknown, field: Field, missing = unset): string => {
    if (typeof value === "object" || value === undefined) throw new CannotStart("invalid", `${field} must hold text.`);
    return dialect.expand?.(String(value), field, missing) ?? String(value);
  };
  const target = (field: "command" | "url"): string => {
    const missing = new Set<string>();
    const value = text(entry[field] ?? "", field, missing);
    if (missing.size > 0)
      throw new CannotStart("unresolved", `${field} needs ${[...missing].join(", ")}, which is not set.`);
    if (!value.trim()) throw new CannotStart("invalid", `The entry has no ${field}.`);
    return value;
  };
  const values = (field: "env" | "headers"): Record<string, string> => {
    const own = entry[field] ?? {};
    if (!isTable(own)) throw new CannotStart("invalid", `${field} must be an object.`);
    const written = Object.entries(own).map(([key, value]) => [key, value === null ? undefined : text(value, field)]);
    const all = { ...dialect.supplied?.(raw), ...Object.fromEntries(written) };
    return Object.fromEntries(Object.entries<string>(all).filter(([, value]) => value !== undefined));
  };

  const transport = transportOf(entry);
  if (transport !== "stdio") return { transport, url: httpUrl(target("url")), headers: values("headers") };
  const args = entry.args ?? [];
  if (!Array.isArray(args)) throw new CannotStart("invalid", "args must be a list.");
  return {
    transport,
    command: target("command"),
    args: args.map((arg) => text(arg, "args")),
    env: values("env"),
    cwd: absolute(text(entry.cwd ?? ".", "cwd"), home, dialect.folder),
  };
}

function transportOf(entry: Table): Connection["transport"] {
  const type = String(entry.type ?? (entry.command === undefined && entry.url !== undefined ? "http" : "stdio"));
  if (type === "stdio" || type === "local") return "stdio";
  if (type === "sse") return "sse";
  if (/^(remote|http|streamable[-_]?http)$/i.test(type)) return "http";
  throw new CannotStart("unsupported", "Its type is none of stdio, http and sse.");
}

function httpUrl(url: string): string {
  if (!URL.canParse(url)) throw new CannotStart("invalid", "url is not a URL.");
  if (!/^https?:$/.test(new URL(url).protocol)) throw new CannotStart("unsupported", "url is neither http nor https.");
  return url;
}

/** The usual switches inside an entry: `enabled: false` and `disabled: true`. */
export function switchedOff(entry: Table): string | false {
  if (entry.enabled === false) return "The entry sets enabled to false.";
  return entry.disabled === true && "The entry sets disabled to true.";
}

/** A tool filter from the two lists that an entry holds under these keys. */
export function toolFilter(entry: Table, include: string, exclude: string): ToolFilter {
  return {
    ...(entry[include] != null && { include: stringsAt(entry, include) }),
    ...(entry[exclude] != null && { exclude: stringsAt(entry, exclude) }),
  };
}
