import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { usableSlug } from "../../catalog/id.ts";
import { type Candidate, findCandidates, unreadSkills } from "../candidates.ts";
import { openSource } from "../fetching/open.ts";
import type { Tree } from "../fetching/tree.ts";
import type { SourceReport, SyncItem } from "../report.ts";
import { addressOf, type Source } from "../source.ts";
import { bodyHashOf, bodyHashOnDisk, type IdOwner } from "./compare.ts";
import { readIncoming } from "./incoming.ts";
import { syncCapability } from "./sync-capability.ts";
import { matchTargets, type SyncRun } from "./sync-run.ts";

/** Syncs each capability of one source, and reports the imports that the source no longer has. */
export async function syncSource(source: Source, run: SyncRun): Promise<SourceReport> {
  const { trees, errors, revision, links, roots = source.roots } = await openSource(source, run.declared, run.options);
  const imported = run.owners.filter(({ record }) => record?.sourceId === source.id);
  const candidates: Candidate[] = [];
  for (const tree of trees) {
    try {
      candidates.push(...(await findCandidates({ ...source, roots }, tree)));
    } catch (error) {
      errors.push(messageOf(error));
    }
  }
  // Candidates that are already imported go first, so that they keep their ids.
  const held = new Map(candidates.map((candidate) => [candidate, importOf(candidate, imported)]));
  const ordered = candidates.toSorted((a, b) => Number(!!held.get(b)) - Number(!!held.get(a)));

  // Each item maps to the hash of its skill's text, by which a renamed skill is recognised.
  const items = new Map<SyncItem, string | undefined>();
  const taken = new Map<string, Candidate>();
  for (const found of ordered) {
    const { id, namespace, slug } = held.get(found) ?? found;
    const candidate = { ...found, id, namespace, slug };
    const item = { id, applied: false, repository: found.tree.origin.repository, path: found.path };
    const first = taken.get(id);
    if (first) {
      if (await areCopies(source, first, candidate)) continue;
      items.set({ ...item, status: "collision", detail: collisionDetail(source, first, found) }, undefined);
      continue;
    }
    taken.set(id, candidate);
    const named = matchTargets(source, candidate, run);
    try {
      const incoming = await readIncoming(source, candidate);
      const bodyHash = bodyHashOf(incoming.files.find(({ path }) => path === "SKILL.md")?.content);
      items.set({ ...item, ...syncCapability(source, candidate, incoming, named, run) }, bodyHash);
    } catch (error) {
      items.set({ ...item, status: "failed", detail: messageOf(error) }, undefined);
    }
  }
  // Nothing is reported as removed when a part of the source could not be read.
  const gone = errors.length > 0 ? [] : imported.filter(({ id }) => !taken.has(id));
  for (const owner of gone) matchTargets(source, owner, run);
  const reported = [...items.keys(), ...gone.map((owner) => goneItem(owner, items))];
  return {
    id: source.id,
    type: source.type,
    address: addressOf(source),
    update: source.update,
    revision,
    errors,
    warnings: errors.length > 0 ? [] : warningsOf({ ...source, roots }, candidates, trees),
    links,
    items: reported.sort((a, b) => a.id.localeCompare(b.id, "en")),
  };
}

function collisionDetail(source: Source, used: Candidate, other: Candidate): string {
  const place = used.tree === other.tree ? used.path : `${used.tree.origin.repository}/${used.path}`;
  const field = source.type === "folder" ? "paths" : "roots";
  const remedy = source.installed ? "Rename or delete one of them." : `Narrow \`${field}\` to one of them.`;
  return `${place || "The top folder"} has this id too, and is used. ${remedy}`;
}

/** Whether candidates have the same content, as when a skill is copied into each client's folder. That is no collision. */
async function areCopies(source: Source, ...candidates: Candidate[]): Promise<boolean> {
  const versions = await Promise.all(candidates.map((candidate) => readIncoming(source, candidate))).catch(() => []);
  return new Set(versions.map(({ provenance }) => provenance.contentHash)).size === 1;
}

function importOf({ tree, path, namespace }: Candidate, imported: IdOwner[]): IdOwner | undefined {
  return imported.find(
    (owner) =>
      owner.namespace === namespace &&
      owner.record?.repository?.toLowerCase() === tree.origin.repository?.toLowerCase() &&
      (owner.record?.path ?? "").replace(/^\.$/, "") === path,
  );
}

function goneItem(owner: IdOwner, offered: Map<SyncItem, string | undefined>): SyncItem {
  const { repository, path, revision } = owner.record ?? {};
  const bodyHash = bodyHashOnDisk(owner);
  const [successor] =
    [...offered].find(
      ([item, other]) => (bodyHash && other === bodyHash) || (item.path === path && item.repository === repository),
    ) ?? [];
  const cause = successor ? `It is now ${successor.id}.` : "The source no longer offers it.";
  const yours = existsSync(join(owner.folder, "overrides")) ? " Your overrides/ are in it: move them first." : "";
  return {
    id: owner.id,
    status: successor ? "renamed" : "removed",
    applied: false,
    repository,
    path,
    localRevision: revision?.value,
    detail: `${cause} This copy stays until you delete ${owner.folder}.${yours}`,
  };
}

function warningsOf(source: Source, candidates: Candidate[], trees: Tree[]): string[] {
  const warnings: string[] = [];
  const missing = source.include.filter((name) => !candidates.some(({ slug }) => slug === usableSlug(name)));
  if (missing.length > 0) warnings.push(`\`include\` names what the source does not offer: ${missing.join(", ")}.`);
  else if (candidates.length === 0 && trees.length > 0)
    warnings.push("It offers no SKILL.md or mcp.json. Check `roots` and `exclude`.");
  const unread = trees
    .flatMap((tree) => unreadSkills(source, tree))
    .filter(({ slug }) => !candidates.some((candidate) => candidate.slug === slug))
    .map(({ path, refused }) => `${path} (${refused})`);
  if (unread.length > 0)
    warnings.push(
      `Not followed: ${clip(unread.join(", "), 400)}. To import one, declare the place that holds its files.`,
    );
  return warnings;
}
