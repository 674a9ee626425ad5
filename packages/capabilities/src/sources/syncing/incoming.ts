import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { blobId, contentHash, hasBinaryName, isBinary, isMarkdown } from "../../catalog/content.ts";
import { licenseOf, type Provenance, type SkippedAsset } from "../../catalog/records.ts";
import { readSkillMetadata } from "../../catalog/skill-metadata.ts";
import { type Candidate, COMPONENTS } from "../candidates.ts";
import type { TreeEntry } from "../fetching/tree.ts";
import type { Source } from "../source.ts";
import { classify } from "./classify.ts";

/** A source's version of a capability: the files and the `SOURCE.json` that an import would write. */
export interface Incoming {
  files: { path: string; sha: string; content: Uint8Array }[];
  provenance: Provenance;
}

/** Reads a candidate's files, within the source's limits, and writes down where they came from. */
export async function readIncoming(source: Source, candidate: Candidate): Promise<Incoming> {
  const { tree, path, id, namespace, slug } = candidate;
  const { files, skippedAssets } = await selectFiles(source, candidate);
  const lost = skippedAssets.find((asset) => COMPONENTS.includes(asset.path) && asset.reason === "too-large");
  if (lost) throw new UserError(`Its ${lost.path} has ${lost.bytes} bytes. Raise \`maxFileBytes\` in the source.`);
  const pointer = skippedAssets.find((asset) => COMPONENTS.includes(asset.path) && asset.reason === "git-lfs");
  if (pointer)
    throw new UserError(`Its ${pointer.path} is in Git LFS, which is not fetched. Add a checkout's folder instead.`);
  const skill = files.find((file) => file.path === "SKILL.md");
  return {
    files,
    provenance: {
      schemaVersion: 1,
      sourceId: source.id,
      ...tree.origin,
      path,
      url: tree.urlOf(path),
      contentHash: contentHash(files),
      license: licenseOf(skill && readSkillMetadata(readText(skill.content)).license, candidate.license),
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

async function selectFiles(source: Source, { tree, path: folder, entries }: Candidate) {
  const relative = ({ path }: TreeEntry) => (folder === "" ? path : path.slice(folder.length + 1));
  const skippedAssets: SkippedAsset[] = [];
  const skip = (entry: TreeEntry, reason: string) =>
    skippedAssets.push({ path: relative(entry), bytes: entry.bytes, reason, sha: entry.sha });

  // SKILL.md, mcp.json and other Markdown come first, so that the file limit drops them last.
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
  const files: Incoming["files"] = [];
  for (const [at, entry] of [...wanted.values()].entries()) {
    const content = contents[at] as Uint8Array;
    if (isLfsPointer(content)) skip(entry, "git-lfs");
    else if (isBinary(entry.path, content) && !source.downloadBinaries) skip(entry, "binary");
    else files.push({ path: relative(entry), sha: blobId(content), content });
  }
  return { files, skippedAssets };
}

/** Whether a file only says where Git LFS keeps its content. */
function isLfsPointer(content: Uint8Array): boolean {
  return content.length < 1024 && /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n/.test(readText(content));
}
