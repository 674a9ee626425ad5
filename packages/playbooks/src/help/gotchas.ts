import { posix } from "node:path";
import type { ReadOnlyBundle } from "@librarian/bundle/read-only";
import { clientName, mentions, nameKey } from "../names.ts";
import { serversAt } from "../server-store.ts";
import { type Note, type Server, TYPES } from "../types.ts";
import { isAboutTool, notesOf } from "./entries.ts";

/** The folder of a server that is stored under `nameInProject`. */
const NAMESAKE = /-[\da-f]{4}-[\da-f]{6}\//;

/** What one file warns of. */
interface Gotcha {
  path: string;
  text: string;
}

/**
 * What is known to go wrong with a tool: its own gotchas and notes first, then those on its whole server. `called` is
 * the tool as a client names it, such as `mcp__github__create_issue` or `mcp_github_create_issue`. The caller's `place`
 * decides between two projects' servers of one name.
 */
export function gotchasFor(
  bundle: Pick<ReadOnlyBundle, "root" | "read" | "find">,
  called: string,
  serverName?: string,
  place?: { cwd: string; home: string },
): Gotcha[] {
  if (!serverName && !/^mcp[_-]/i.test(called)) return [];
  const fullName = `_${plain(serverName ?? "")}_${plain(called)}`;
  const paths = bundle.find({ type: Object.values(TYPES) }).map(({ path }) => path);
  const likely = paths.filter((path) => NAMESAKE.test(path) || fullName.includes(`_${plain(serverFolderOf(path))}_`));
  const isNamesake = (server: Server) => clientName(server) !== server.name;
  const isHere = ({ list }: Server) =>
    place !== undefined && `${place.cwd}/`.startsWith(`${list?.probedIn?.replace(/^~/, () => place.home)}/`);
  // Of `git` and `git-hub`, the longer name is the one that was called.
  const servers = serversAt(bundle, likely)
    .filter((server) => !isNamesake(server) || isHere(server))
    .sort((a, b) => clientName(b).length - clientName(a).length || Number(isNamesake(b)) - Number(isNamesake(a)));
  for (const server of servers) {
    const tool = toolOf(server, called, serverName);
    if (tool) return gotchasOf(server, tool);
  }
  return [];
}

/** The tool's name as `server` spells it, or undefined when the call was to another server. */
function toolOf(server: Server, called: string, serverName?: string): string | undefined {
  const name = plain(clientName(server)).replaceAll("_", "[\\W_]+");
  const afterPrefix = new RegExp(`^mcp_+(?:plugin_.+?_)?${name}_+(.+)$`, "i").exec(called)?.[1];
  const tool = afterPrefix ?? (nameKey(serverName ?? "") === nameKey(clientName(server)) ? called : undefined);
  const known = [...(server.list?.tools ?? []).map((listed) => listed.name), ...server.notes.map((note) => note.tool)];
  return tool && (known.find((spelling) => plain(spelling ?? "") === plain(tool)) ?? tool);
}

function gotchasOf(server: Server, tool: string): Gotcha[] {
  const { playbook, list } = server;
  const tools = list?.tools ?? [];
  const curated = playbook?.manifest.gotchas ?? [];
  const own = curated.filter((gotcha) => mentions(gotcha, tool));
  const general = curated.filter(
    (gotcha) => ![tool, ...tools.map(({ name }) => name)].some((name) => mentions(gotcha, name)),
  );
  const notes = notesOf(server);
  const warnsOfServer = (note: Note): boolean =>
    !note.tool && note.basis === "observed" && !["workflow", "example"].includes(note.kind);
  const ofNote = (note: Note & { path: string }): Gotcha => {
    const doubts = `${note.basis === "inferred" ? "(inferred) " : ""}${note.stale ? "(possibly stale) " : ""}`;
    return { path: note.path, text: doubts + note.claim };
  };
  const gotchas = [
    { path: playbook?.path ?? "", text: [...own, ...general].join("\n") },
    { path: list?.path ?? "", text: tools.find(({ name }) => name === tool)?.remarks ?? "" },
    ...notes.filter((note) => isAboutTool(note, tool)).map(ofNote),
    ...notes.filter((note) => warnsOfServer(note) && !isAboutTool(note, tool)).map(ofNote),
  ];
  return gotchas.filter(({ text }) => text);
}

/** The folder that holds a server's files, without the hash that an unusual name gets. */
function serverFolderOf(path: string): string {
  return posix.basename(posix.dirname(path).replace(/\/notes$/, "")).replace(/-[\da-f]{6}$/, "");
}

/** A name without the differences that clients make in it. */
function plain(name: string): string {
  return nameKey(name).replace(/[^\p{L}\p{N}]+/gu, "_");
}
