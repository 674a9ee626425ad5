import { posix } from "node:path";
import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { parse } from "jsonc-parser";
import { blobId, contentHash, hasBinaryName, isBinary, isMarkdown } from "../catalog/content.ts";
import { isLitter } from "../catalog/files.ts";
import { capabilityId, LOCAL, usableSlug } from "../catalog/id.ts";
import type { Provenance, SkippedAsset } from "../catalog/records.ts";
import { classify, licensesOf } from "./classify.ts";
import type { Source } from "./source.ts";
import type { Tree, TreeEntry } from "./tree.ts";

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

/** A capability as it would be imported. */
export interface Offer {
  files: { path: string; sha: string; content: Uint8Array }[];
  provenance: Provenance;
}

/** The files that make a folder a capability. */
export const COMPONENTS = ["SKILL.md", "mcp.json"];
const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
const isUnder = (path: string, folder: string) => folder === "" || path === folder || path.startsWith(`${folder}/`);

const slugAt = (tree: Tree, folder: string) => usableSlug(posix.basename(folder) || tree.name);

function asksFor({ roots, include, exclude }: Source, { path, slug }: { path: string; slug: string }): boolean {
  const lists = (names: string[]) => names.some((name) => usableSlug(name) === slug);
  const inRoots = roots.length === 0 || roots.some((root) => isUnder(path, posix.join("/", root, "/").slice(1, -1)));
  return inRoots && (include.length === 0 || lists(include)) && !lists(exclude);
}

/** An editor's own `mcp.json` lists servers by name. A capability's has its address at the top. */
export function declaresServer(bytes: Uint8Array): boolean {
  const { url, command } = parse(readText(bytes)) ?? {};
  return Boolean(url || command);
}

/** What may be a wanted skill but is never read: a linked `SKILL.md`, a link to a folder, a submodule. */
export function unreadSkills(source: Source, tree: Tree): (TreeEntry & { slug: string })[] {
  const isSkill = ({ path }: TreeEntry) => posix.basename(path) === "SKILL.md";
  const skills = tree.entries.filter(isSkill).map(({ path }) => folderOf(path));
  // Inside a skill, such an entry is reported with that skill.
  const mayHoldOne = ({ path }: TreeEntry) => !posix.extname(path) && !skills.some((skill) => isUnder(path, skill));
  return tree.entries
    .filter((entry) => entry.refused && !isLitter(entry.path) && (isSkill(entry) || mayHoldOne(entry)))
    .flatMap((entry) => {
      const path = isSkill(entry) ? folderOf(entry.path) : entry.path;
      const slug = slugAt(tree, path);
      return asksFor(source, { path, slug }) ? [{ ...entry, slug }] : [];
    });
}

/** The capabilities of a tree that its source asks for. Where two have one name, the plainer path comes first. */
export async function findCandidates(source: Source, tree: Tree): Promise<Candidate[]> {
  const entries = tree.entries.filter(({ path }) => !isLitter(path));
  const named = (name: string) => entries.filter(({ path, refused }) => !refused && posix.basename(path) === name);
  const folders = new Map<string, TreeEntry[]>(named("SKILL.md").map(({ path }) => [folderOf(path), []]));
  const holder = (path: string): TreeEntry[] | undefined =>
    path === "" ? undefined : (folders.get(folderOf(path)) ?? holder(folderOf(path)));

  const loose = named("mcp.json").filter(({ path, bytes }) => !holder(path) && bytes <= source.maxFileBytes);
  for (const [at, bytes] of (await tree.read(loose)).entries()) {
    if (declaresServer(bytes)) folders.set(folderOf((loose[at] as TreeEntry).path), []);
  }
  for (const entry of entries) holder(entry.path)?.push(entry);

  const namespace = usableSlug(source.namespace ?? (source.type === "folder" ? source.id : tree.name));
  if (namespace === LOCAL) throw new UserError(`"${LOCAL}" is kept for your own capabilities. Set \`namespace\`.`);
  const licenseOf = await licensesOf(tree);
  const obscurity = (path: string) => (/(^|\/)\./.test(path) ? 1000 : 0) + path.split("/").length;
  return [...folders]
    .map(([path, own]) => {
      const slug = slugAt(tree, path);
      return { id: capabilityId(namespace, slug), namespace, slug, path, tree, entries: own, license: licenseOf(path) };
    })
    .filter((candidate) => asksFor(source, candidate))
    .sort((a, b) => obscurity(a.path) - obscurity(b.path));
}

/** Reads a candidate's files, within the source's limits, and writes down where they came from. */
export async function readOffer(source: Source, candidate: Candidate): Promise<Offer> {
  const { tree, path, id, namespace, slug } = candidate;
  const { files, skippedAssets } = await select(source, candidate);
  const lost = skippedAssets.find((asset) => COMPONENTS.includes(asset.path) && asset.reason === "too-large");
  if (lost) throw new UserError(`Its ${lost.path} has ${lost.bytes} bytes. Raise \`maxFileBytes\` in the source.`);
  return {
    files,
    provenance: {
      schemaVersion: 1,
      sourceId: source.id,
      ...tree.origin,
      path,
      url: tree.urlOf(path),
      contentHash: contentHash(files),
      license: candidate.license,
      ...classify(files, skippedAssets),
      skippedAssets,
      capability: id,
      namespace,
      slug,
      update: source.update,
      lastSyncedAt: new Date().toISOString(),
      files: files.map(({ path, sha, content }) => ({
        path,
        bytes: content.length,
        binary: isBinary(path, content),
        sha,
        sha256: sha256(content),
      })),
    },
  };
}

async function select(source: Source, { tree, path: folder, entries }: Candidate) {
  const relative = ({ path }: TreeEntry) => (folder === "" ? path : path.slice(folder.length + 1));
  const skippedAssets: SkippedAsset[] = [];
  const skip = (entry: TreeEntry, reason: string) =>
    skippedAssets.push({ path: relative(entry), bytes: entry.bytes, reason, sha: entry.sha });

  // At the file limit, the guidance is what must survive.
  const rank = (entry: TreeEntry) => (COMPONENTS.includes(relative(entry)) ? 0 : isMarkdown(entry.path) ? 1 : 2);
  const wanted = new Map<string, TreeEntry>();
  for (const entry of entries.toSorted((a, b) => rank(a) - rank(b))) {
    // macOS keeps one file for names that differ only in case or Unicode form.
    const name = entry.path.normalize().toLowerCase();
    if (entry.refused) skip(entry, entry.refused);
    else if (hasBinaryName(entry.path) && !source.downloadBinaries) skip(entry, "binary");
    else if (entry.bytes > source.maxFileBytes) skip(entry, "too-large");
    else if (wanted.has(name)) skip(entry, "same-name");
    else if (wanted.size >= source.maxFiles) skip(entry, "too-many-files");
    else wanted.set(name, entry);
  }
  const contents = await tree.read([...wanted.values()]);
  const files: Offer["files"] = [];
  for (const [at, entry] of [...wanted.values()].entries()) {
    const content = contents[at] as Uint8Array;
    if (isBinary(entry.path, content) && !source.downloadBinaries) skip(entry, "binary");
    else files.push({ path: relative(entry), sha: blobId(content), content });
  }
  return { files, skippedAssets };
}
