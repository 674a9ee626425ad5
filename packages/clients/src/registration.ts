import { formatOf, isTable, parseConfig, stringsAt, type Table, tableAt, valueAt } from "./document.ts";
import { type Scaffold, scaffoldAt, withoutEmptyFile } from "./edit/scaffold.ts";
import { without, withValue } from "./edit/value.ts";
import { launchesLibrarian, PRIVATE_NAME, SERVER_NAME } from "./librarian-entry.ts";
import type { Field, Launch, ServerList } from "./server-lists.ts";

/**
 * The state of Librarian's entry in a config. `foreign` means that another program is listed under its name.
 * `switches` says how the user has switched it off, which is no fault.
 */
export type EntryState = { state: "missing" | "foreign" } | { state: "present"; faults: string[]; switches: string[] };

/** Compares the entry with what `register` would write. A fault names a field, never its value. */
export function inspect(serverList: ServerList, text: string, launch: Launch): EntryState {
  const config = parseConfig(text, formatOf(serverList.file));
  const entry = valueAt(config, ...serverList.key(config), SERVER_NAME);
  if (entry == null) return { state: "missing" };
  if (!isOurs(entry)) return { state: "foreign" };
  const excludingLists = (serverList.allowLists?.(config) ?? []).filter(
    (path) => !stringsAt(config, ...path).includes(SERVER_NAME),
  );
  const faults = corrections(serverList, config, launch).map(({ fault }) => fault);
  const switches = [
    ...switchesOn(serverList, config).map(({ path }) => `${path.at(-1)} switches it off`),
    ...excludingLists.map((path) => `${path.join(".")} leaves it out`),
  ];
  return { state: "present", faults, switches };
}

/**
 * The text with Librarian's entry in order. An entry of ours keeps what the user added; any other is replaced.
 * Where the user has switched Librarian off, it stays off unless `switchOn` is set.
 */
export function register(serverList: ServerList, text: string, launch: Launch, switchOn = false): string {
  const format = formatOf(serverList.file);
  const config = parseConfig(text, format);
  const path = [...serverList.key(config), SERVER_NAME];
  const isRegistered = isOurs(valueAt(config, ...path));
  const entered = isRegistered ? text : withValue(text, format, path, entryOf(serverList, launch));
  const current = parseConfig(entered, format);
  const fields = [...corrections(serverList, current, launch), ...(switchOn ? switchesOn(serverList, current) : [])];
  const corrected = fields.reduce((result, field) => withValue(result, format, field.path, field.value), entered);
  // Taking a registered server off an allow-list is one way to switch it off.
  if (isRegistered && !switchOn) return corrected;
  return withAllowLists(serverList, corrected, (names) =>
    names.includes(SERVER_NAME) ? names : [...names, SERVER_NAME],
  );
}

/**
 * Applies `change` to each allow-list. It skips a list that cannot be edited safely, such as a YAML alias,
 * and one that would become empty, because an empty list allows every server.
 */
function withAllowLists(serverList: ServerList, text: string, change: (names: unknown[]) => unknown[]): string {
  const format = formatOf(serverList.file);
  const config = parseConfig(text, format);
  return (serverList.allowLists?.(config) ?? []).reduce((result, path) => {
    const names = change([valueAt(config, ...path)].flat());
    try {
      return names.length > 0 ? withValue(result, format, path, names) : result;
    } catch {
      return result;
    }
  }, text);
}

/** What `register` would have to make around the entry, if anything. */
export function scaffoldFor(serverList: ServerList, text: string | undefined): Scaffold | undefined {
  const format = formatOf(serverList.file);
  return scaffoldAt(text, format, serverList.key(parseConfig(text ?? "", format)));
}

/** The text without Librarian's entry, nor its scaffold where that is still empty. Undefined: no file is left. */
export function unregister(serverList: ServerList, text: string, scaffold?: Scaffold): string | undefined {
  const format = formatOf(serverList.file);
  const config = parseConfig(text, format);
  const key = serverList.key(config);
  if (!isOurs(valueAt(config, ...key, SERVER_NAME))) return text;
  const unlisted = withAllowLists(serverList, text, (names) => names.filter((name) => name !== SERVER_NAME));
  const result = withValue(unlisted, format, [...key, SERVER_NAME], undefined);
  if (!scaffold) return result;

  const path = scaffold.path.length > 0 ? scaffold.path : key.slice(0, 1);
  if (valueAt(without(config, [...key, SERVER_NAME]), ...path) !== undefined) return result;
  if (scaffold.path.length > 0) return withValue(result, format, path, scaffold.wasEmpty ? null : undefined);
  return withoutEmptyFile(withValue(result, format, path, undefined), scaffold);
}

/** The names of the servers in a config, by what they start. */
export function serversIn(serverList: ServerList, text: string): Record<"public" | "private" | "other", string[]> {
  const config = parseConfig(text, formatOf(serverList.file));
  const names = { public: [] as string[], private: [] as string[], other: [] as string[] };
  for (const [name, entry] of Object.entries(tableAt(config, ...serverList.key(config)))) {
    const ours = name === SERVER_NAME ? isOurs(entry) : isTable(entry) && launchesLibrarian(entry);
    const relay =
      name === PRIVATE_NAME || (ours && name !== SERVER_NAME && JSON.stringify(entry).includes("okf-relay"));
    if (relay) names.private.push(name);
    else if (ours) names.public.push(name);
    else names.other.push(name);
  }
  return names;
}

/** The text without the servers of these names. */
export function withoutServers(serverList: ServerList, text: string, names: string[]): string {
  const format = formatOf(serverList.file);
  const key = serverList.key(parseConfig(text, format));
  return names.reduce((result, name) => withValue(result, format, [...key, name], undefined), text);
}

/** The text with the private server in place of all others. */
export function withOnlyRelay(serverList: ServerList, text: string, relay: Pick<Launch, "command" | "args">): string {
  const format = formatOf(serverList.file);
  return withValue(text, format, serverList.key(parseConfig(text, format)), { [PRIVATE_NAME]: relay });
}

/** An entry under our name is ours when it starts Librarian or carries one of its settings, however damaged the rest. */
function isOurs(entry: unknown): entry is Table {
  if (!isTable(entry)) return false;
  const variables = Object.keys({ ...tableAt(entry, "env"), ...tableAt(entry, "environment") });
  return launchesLibrarian(entry) || variables.some((name) => /^LIBRARIAN_(HOME|AGENT_BACKEND)$/.test(name));
}

function entryOf(serverList: ServerList, launch: Launch): Table {
  const entry: Table = {};
  for (const { path, value } of serverList.fields(launch, {})) {
    if (value === undefined) continue;
    const [key, inner] = path as [string, string?];
    entry[key] = inner === undefined ? value : { ...tableAt(entry, key), [inner]: value };
  }
  return entry;
}

/** The values to set, from the top of the file, for an entry of ours to be in order. */
function corrections(serverList: ServerList, config: Table, launch: Launch): (Field & { fault: string })[] {
  const at = [...serverList.key(config), SERVER_NAME];
  const entry = tableAt(config, ...at);
  return serverList.fields(launch, entry).flatMap(({ path, value, accepts }) => {
    const current = valueAt(entry, ...path);
    if (Bun.deepEquals(current, value) || accepts?.(current)) return [];
    return [
      { path: [...at, ...path], value, fault: `${path.join(".")} is ${current === undefined ? "missing" : "wrong"}` },
    ];
  });
}

/** The values to set for an entry that the user has switched off to be on again. */
function switchesOn(serverList: ServerList, config: Table): Field[] {
  const at = [...serverList.key(config), SERVER_NAME];
  const entry = tableAt(config, ...at);
  return [
    ...(/^(false|no|off|0)$/i.test(String(entry.enabled)) ? [{ path: [...at, "enabled"], value: undefined }] : []),
    ...(entry.disabled === true ? [{ path: [...at, "disabled"], value: undefined }] : []),
    ...(serverList.blockLists ?? [])
      .filter((path) => stringsAt(config, ...path).includes(SERVER_NAME))
      .map((path) => ({ path, value: stringsAt(config, ...path).filter((name) => name !== SERVER_NAME) })),
  ];
}
