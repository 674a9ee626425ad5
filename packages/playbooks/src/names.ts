import { basename } from "node:path";
import { UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { clip } from "@librarian/base/text";
import type { Server } from "./types.ts";

/** Where new servers' files go. */
export const SERVERS_FOLDER = "/mcp-servers";

const MAX_NAME_CHARS = 128;

/** The key by which names are compared. Like a macOS disk, it ignores case and Unicode form. */
export function nameKey(name: string): string {
  return name.trim().normalize("NFC").toLowerCase();
}

/** The name under which a project's server is stored when another server has its own name: `db@shop-3fa9`. */
export function nameInProject(name: string, project: string): string {
  return `${name}@${slug(basename(project))}-${sha256(project).slice(0, 4)}`;
}

/** The name that clients know a stored server by. It undoes `nameInProject`. */
export function clientName({ name, list }: Server): string {
  const suffix = list?.probedIn && nameInProject("", list.probedIn);
  return suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
}

/** Whether this is `librarian`, which is reserved for Librarian's own guide. */
export function isOwnName(name: string): boolean {
  return nameKey(name) === "librarian";
}

/** The name for a new entry, or an error that says what a name may be. */
export function checkServerName(given: string): string {
  const name = given.trim();
  if (isOwnName(name)) throw new UserError('"librarian" is reserved for Librarian\'s own guide. Name another server.');
  if (name === "" || name.length > MAX_NAME_CHARS || /^\.|[\\/\p{Cc}\p{Cs}]/u.test(name)) {
    throw new UserError(
      `${JSON.stringify(clip(given, 150))} is not a server name. Give the name that your client shows: ` +
        `1 to ${MAX_NAME_CHARS} characters, with no slash and no leading dot.`,
    );
  }
  return name;
}

/** Where a server's new files go. A name that would not make a plain folder gets a slug and a hash. */
export function folderOf(server: string): string {
  const plain = /^[A-Za-z0-9][\w.-]{0,79}$/.test(server) && !/\.(md)?$|^node_modules$/i.test(server);
  return `${SERVERS_FOLDER}/${plain ? server : `${slug(server) || "server"}-${sha256(nameKey(server)).slice(0, 6)}`}`;
}

/** The first words of a text, fit for a file name. */
export function slug(text: string): string {
  const words = nameKey(text).match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...words.join("-")].slice(0, 48).join("").replace(/-$/, "");
}

/** Whether a text names a tool, as a whole word. */
export function mentions(text: string, tool: string): boolean {
  return text.includes(tool) && new RegExp(`(?<![\\w-])${RegExp.escape(tool)}(?![\\w-])`).test(text);
}

/** The tool's name as its server lists it, where the caller gave it in another case or with its client's prefix. */
export function listedName(server: Server, given: string): string {
  const names = server.list?.tools.map((tool) => tool.name) ?? [];
  const plain = (name: string) => nameKey(name).replace(/[\s_./-]+/g, "_");
  const prefix = clientName(server);
  const spellings = (name: string) => [name, `${prefix}_${name}`, `mcp_${prefix}_${name}`].map(plain);
  return names.includes(given) ? given : (names.find((name) => spellings(name).includes(plain(given))) ?? given);
}

/** The names that someone who typed `wanted` may have meant, best first. */
export function similarNames(wanted: string, names: string[], most = 5): string[] {
  const pairs = (name: string) => {
    const padded = ` ${nameKey(name)} `;
    return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
  };
  const target = pairs(wanted);
  return names
    .map((name) => ({ name, own: pairs(name) }))
    .map(({ name, own }) => ({ name, likeness: own.intersection(target).size / Math.min(own.size, target.size) }))
    .filter(({ likeness }) => likeness >= 0.5)
    .sort((a, b) => b.likeness - a.likeness || a.name.length - b.name.length)
    .slice(0, most)
    .map(({ name }) => name);
}
