import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { isLitter, isSafePath, listFiles } from "../catalog/files.ts";
import type { Environment } from "../options.ts";
import { declaresServer } from "./offer.ts";
import type { Tree, TreeEntry } from "./tree.ts";

/** How far below a declared folder a skill may sit. A plugin cache needs five levels. */
const MAX_DEPTH = 8;

/**
 * The skills under a folder, which is only ever read. Installers link one copy of a skill into several folders, so a
 * link to a skill is followed, and `seen` keeps each real folder from being taken twice.
 */
export function folderTree(folder: string, seen: Set<string>): Tree {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`${folder} is not a folder. Correct it, or take it out of \`paths\`.`);
  }
  const entries: TreeEntry[] = [];
  const stamps: string[] = [];
  const visit = (path: string, depth: number, linked: boolean): void => {
    const { real, children } = look(join(folder, path));
    if (!real || seen.has(real)) return;
    const under = (name: string) => (path === "" ? name : `${path}/${name}`);
    if (children.some((child) => isComponent(real, child))) {
      seen.add(real);
      const { files, refused } = listFiles(real);
      entries.push(...files.map((file) => ({ path: under(file.path), bytes: file.bytes })));
      entries.push(...refused.map((file) => ({ path: under(file.path), bytes: 0, refused: file.reason })));
      stamps.push(...files.map((file) => `${under(file.path)}:${file.stamp}`));
    } else if (!linked && depth < MAX_DEPTH) {
      for (const child of children) {
        if (child.isFile() || isLitter(child.name) || !isSafePath(child.name)) continue;
        visit(under(child.name), depth + 1, child.isSymbolicLink());
      }
    }
  };
  visit("", 0, false);
  return {
    name: basename(folder),
    origin: { type: "folder", repository: folder, revision: { kind: "file-stamps", value: sha256(stamps.join("\n")) } },
    entries,
    read: async (wanted) => wanted.map(({ path }) => readFileSync(join(folder, path))),
    urlOf: () => undefined,
  };
}

/** The skill folders that the user's clients have now. A plugin's folder moves with each of its versions. */
export async function installedFolders(home: string, env: Environment): Promise<string[]> {
  const { skillFolders } = await import("@librarian/clients");
  return skillFolders({ home, env, platform: process.platform }).map(({ path }) => path);
}

function isComponent(folder: string, child: Dirent): boolean {
  if (child.name === "SKILL.md") return true;
  return child.name === "mcp.json" && child.isFile() && declaresServer(readFileSync(join(folder, child.name)));
}

/** A dangling link or a folder that cannot be read holds nothing. */
function look(folder: string) {
  try {
    const children = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    return { real: realpathSync(folder), children };
  } catch {
    return { real: undefined, children: [] };
  }
}
