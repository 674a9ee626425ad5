import { posix } from "node:path";
import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { parse } from "jsonc-parser";
import { isExcluded } from "../catalog/files.ts";
import { capabilityId, LOCAL, usableSlug } from "../catalog/id.ts";
import type { Provenance } from "../catalog/records.ts";
import type { Tree, TreeEntry } from "./fetching/tree.ts";
import type { Source } from "./source.ts";
import { licensesOf } from "./syncing/classify.ts";

/** A capability that a source holds, before its files are read. */
export interface Candidate {
  id: string;
  namespace: string;
  slug: string;
  /** Its folder in the tree; "" for the top. */
  path: string;
  tree: Tree;
  entries: TreeEntry[];
  license: Provenance["license"];
}

/** The files that make a folder a capability. */
export const COMPONENTS = ["SKILL.md", "mcp.json"];
const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
const isUnder = (path: string, folder: string) => folder === "" || path === folder || path.startsWith(`${folder}/`);

const slugAt = (tree: Tree, folder: string) => usableSlug(posix.basename(folder) || tree.name);

function isSelected({ roots, include, exclude }: Source, { path, slug }: { path: string; slug: string }): boolean {
  const lists = (names: string[]) => names.some((name) => usableSlug(name) === slug);
  const inRoots = roots.length === 0 || roots.some((root) => isUnder(path, posix.join("/", root, "/").slice(1, -1)));
  return inRoots && (include.length === 0 || lists(include)) && !lists(exclude);
}

/** Whether an `mcp.json` declares a capability's server at its top level. An editor's file lists servers by name. */
export function declaresServer(bytes: Uint8Array): boolean {
  const { url, command } = parse(readText(bytes)) ?? {};
  return Boolean(url || command);
}

/** The entries that may be wanted skills but are never followed: a linked `SKILL.md`, a linked folder, a submodule. */
export function unreadSkills(source: Source, tree: Tree): (TreeEntry & { slug: string })[] {
  const isSkill = ({ path }: TreeEntry) => posix.basename(path) === "SKILL.md";
  const skills = tree.entries.filter(isSkill).map(({ path }) => folderOf(path));
  // Inside a skill, such an entry is reported with that skill.
  const mayHoldOne = ({ path }: TreeEntry) => !posix.extname(path) && !skills.some((skill) => isUnder(path, skill));
  return tree.entries
    .filter((entry) => entry.refused && !isExcluded(entry.path) && (isSkill(entry) || mayHoldOne(entry)))
    .flatMap((entry) => {
      const path = isSkill(entry) ? folderOf(entry.path) : entry.path;
      const slug = slugAt(tree, path);
      return isSelected(source, { path, slug }) ? [{ ...entry, slug }] : [];
    });
}

/** The capabilities of a tree that its source asks for. Shallow paths come first, and hidden folders last. */
export async function findCandidates(source: Source, tree: Tree): Promise<Candidate[]> {
  const entries = tree.entries.filter(({ path }) => !isExcluded(path));
  const named = (name: string) => entries.filter(({ path, refused }) => !refused && posix.basename(path) === name);
  const folders = new Map<string, TreeEntry[]>(named("SKILL.md").map(({ path }) => [folderOf(path), []]));
  const ownerOf = (path: string): TreeEntry[] | undefined =>
    path === "" ? undefined : (folders.get(folderOf(path)) ?? ownerOf(folderOf(path)));

  const loose = named("mcp.json").filter(({ path, bytes }) => !ownerOf(path) && bytes <= source.maxFileBytes);
  for (const [at, bytes] of (await tree.read(loose)).entries()) {
    if (declaresServer(bytes)) folders.set(folderOf((loose[at] as TreeEntry).path), []);
  }
  for (const entry of entries) ownerOf(entry.path)?.push(entry);

  const namespace = usableSlug(source.namespace ?? (source.type === "folder" ? source.id : tree.name));
  if (namespace === LOCAL) throw new UserError(`"${LOCAL}" is kept for your own capabilities. Set \`namespace\`.`);
  const licenseOf = await licensesOf(tree);
  const pathRank = (path: string) => (/(^|\/)\./.test(path) ? 1000 : 0) + path.split("/").length;
  return [...folders]
    .map(([path, own]) => {
      const slug = slugAt(tree, path);
      return { id: capabilityId(namespace, slug), namespace, slug, path, tree, entries: own, license: licenseOf(path) };
    })
    .filter((candidate) => isSelected(source, candidate))
    .sort((a, b) => pathRank(a.path) - pathRank(b.path));
}
