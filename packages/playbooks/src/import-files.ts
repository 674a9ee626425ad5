import { readFileSync, type Stats, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { readText } from "@librarian/base/encoding";
import glob from "fast-glob";

/** Whether a folder holds mcp-librarian's manifests, learned notes or index, and is not a folder of Markdown. */
export function isMcpLibrarianFolder(folder: string): boolean {
  const { manifests, notes, index } = filesIn(folder);
  const hasData =
    manifests.length + notes.length > 0 || (index !== undefined && /"probe_status"/.test(readTextFile(index)));
  if (!hasData) return false;
  return findIn(folder, "*.md").every((file) => basename(file).toLowerCase() === "readme.md");
}

/**
 * The files under any of mcp-librarian's data folders: Linux keeps three, macOS two, and Windows adds config/, data/
 * and cache/.
 */
export function filesIn(folder: string): { manifests: string[]; notes: string[]; index?: string } {
  const find = (name: string, parent: string, pattern: string): string[] => {
    const places = [join(folder, name), join(folder, parent, name)];
    if (basename(resolve(folder)) === name) places.push(folder);
    return places.flatMap((place) => findIn(place, pattern));
  };
  const indexes = [join(folder, "index.json"), join(folder, "cache", "index.json")];
  return {
    manifests: find("manifests", "config", "*.toml"),
    notes: find("learned", "data", "*.jsonl"),
    index: indexes.find((file) => statOf(file)?.isFile()),
  };
}

/** The sorted paths in a folder that match, in any case. Broken links are included, so that the import reports them. */
function findIn(folder: string, pattern: string): string[] {
  if (!statOf(folder)?.isDirectory()) return [];
  const names = glob.sync(pattern, { cwd: folder, caseSensitiveMatch: false, onlyFiles: false });
  return names.sort().map((name) => join(folder, name));
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function readTextFile(file: string): string {
  return readText(readFileSync(file));
}
