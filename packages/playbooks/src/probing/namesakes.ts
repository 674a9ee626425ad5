// Two projects may each have a different server of one name. The first keeps the name, and the other is stored under
// `uniqueName`. Projects whose servers have the same tools share one entry, with its manifest and notes.
import { clientName, nameKey } from "../names.ts";
import type { ServerStore } from "../server-store.ts";
import { driftOf } from "../tools/drift.ts";
import type { Server, ToolList } from "../types.ts";
import { type ClientConfigs, type ConfiguredServer, uniqueName } from "./configured.ts";

/** The name under which the bundle holds what a caller with these configs means by `name`. */
export async function storedName(store: ServerStore, name: string, configs: ClientConfigs): Promise<string> {
  const configured = configs.servers.get(nameKey(name));
  const own = configured?.project ? await store.server(uniqueName(configured)) : undefined;
  return own?.name ?? name;
}

/** The stored servers, without those whose name means another server in these configs. */
export function withoutNamesakes(stored: Server[], configs: ClientConfigs): Server[] {
  const names = new Set(stored.map(({ name }) => nameKey(name)));
  return stored.filter((server) => {
    const configured = configs.servers.get(nameKey(clientName(server)));
    if (!configured?.project) return true;
    const own = nameKey(uniqueName(configured));
    return nameKey(server.name) === (names.has(own) ? own : nameKey(configured.name));
  });
}

/** The entry that a probed list belongs to. `isShared` means that another project keeps that entry's list. */
export async function entryFor(
  store: ServerStore,
  target: ConfiguredServer,
  list: ToolList,
): Promise<{ server: Server; isShared?: boolean }> {
  const named = (await store.server(target.name)) ?? { name: target.name, notes: [] };
  if (!target.project) return { server: named };
  const own = await store.server(uniqueName(target));
  if (own) return { server: own };
  const held = named.list;
  const isTaken = held?.probedIn ? held.probedIn !== target.project : target.isAlsoGlobal;
  if (!isTaken) return { server: named };
  const isSame = held?.tools.length === list.tools.length && driftOf(held, list).size === 0;
  return isSame ? { server: named, isShared: true } : { server: { name: uniqueName(target), notes: [] } };
}
