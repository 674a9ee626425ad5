import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import glob from "fast-glob";
import { isExcluded, isSafePath, listFiles } from "../../catalog/files.ts";
import type { Environment } from "../../options.ts";
import { COMPONENTS, declaresServer } from "../candidates.ts";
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
  const skills: string[] = [];
  for (const path of possibleSkills(folder)) {
    if (skills.some((skill) => skill === "" || path.startsWith(`${skill}/`))) continue;
    const real = realSkillFolder(join(folder, path));
    if (!real) continue;
    skills.push(path);
    if (seen.has(real)) continue;
    seen.add(real);
    const { files, refused } = listFiles(real, folder);
    const prefix = path === "" ? "" : `${path}/`;
    entries.push(...files.map((file) => ({ path: prefix + file.path, bytes: file.bytes })));
    entries.push(...refused.map((file) => ({ path: prefix + file.path, bytes: 0, refused: file.reason })));
    stamps.push(...files.map((file) => `${prefix}${file.path}:${file.stamp}`));
  }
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

/**
 * The places that may be a skill, each before those inside it: the folder itself (""), every folder with a `SKILL.md`
 * or an `mcp.json`, and every symlink. Nothing below a symlink is searched, and an unreadable folder is passed over.
 */
function possibleSkills(folder: string): string[] {
  const entries = glob.sync("**", {
    cwd: folder,
    deep: MAX_DEPTH + 1,
    dot: true,
    onlyFiles: false,
    objectMode: true,
    followSymbolicLinks: false,
    suppressErrors: true,
    ignore: ["**/{.git,.venv,node_modules}"],
  });
  const links = entries.filter(({ dirent }) => dirent.isSymbolicLink()).map(({ path }) => path);
  const parents = entries.filter(({ name }) => COMPONENTS.includes(name)).map(({ path }) => posix.dirname(path));
  const places = [...new Set([...links, ...parents])].filter(
    (path) => isSafePath(path) && !isExcluded(path) && path.split("/").length <= MAX_DEPTH,
  );
  return ["", ...places.sort(comparePaths)];
}

/** The real path of a folder that holds a skill or a server's declaration. Undefined for anything else. */
function realSkillFolder(place: string): string | undefined {
  let real: string;
  let children: Dirent[];
  try {
    real = realpathSync(place);
    children = readdirSync(real, { withFileTypes: true });
  } catch {
    return undefined;
  }
  if (children.some(({ name }) => name === "SKILL.md")) return real;
  const hasDeclaration = children.some((child) => child.name === "mcp.json" && child.isFile());
  return hasDeclaration && declaresServer(readFileSync(join(real, "mcp.json"))) ? real : undefined;
}

/** Orders paths folder by folder, so that `a/b` comes before `a-b`. */
function comparePaths(a: string, b: string): number {
  return a.replaceAll("/", "\0") < b.replaceAll("/", "\0") ? -1 : 1;
}
