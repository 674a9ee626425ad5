import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { messageOf, UserError } from "@librarian/base/errors";
import { lock } from "@librarian/base/lock";
import { clip } from "@librarian/base/text";
import { usableSlug } from "../catalog/id.ts";
import { type CapabilityOptions, cacheFolder } from "../options.ts";
import { compare, type Holder, likenessOf, likenessOnDisk, readHolders } from "./compare.ts";
import { recordHealth } from "./health.ts";
import { install, localEdits } from "./install.ts";
import { type Candidate, findCandidates, type Offer, readOffer, unreadSkills } from "./offer.ts";
import { openSource } from "./open.ts";
import type { SourceReport, SyncItem, SyncReport } from "./report.ts";
import { addressOf, readSources, type Source } from "./source.ts";
import type { Tree } from "./tree.ts";

export interface SyncRequest {
  /** Without it, nothing in the catalog is written. */
  apply?: boolean;
  /** Source ids, capability ids or `<namespace>/<slug>`. Naming one accepts it, whatever its update policy. */
  targets?: string[];
  /** Called as each source's check begins. */
  onSource?: (id: string) => void;
}

/** One run over the catalog. `holders` grows as new ids are claimed, so two sources cannot both take one. */
interface Run {
  options: CapabilityOptions;
  apply: boolean;
  targets: string[];
  declared: Source[];
  /** The ids of all source files, the broken ones too. */
  sourceIds: string[];
  holders: Holder[];
  /** The targets that have named something so far. */
  matched: Set<string>;
}

/** Compares the catalog with its sources and, if asked, imports what the policies allow. It never deletes. */
export async function syncSources(options: CapabilityOptions, request: SyncRequest = {}): Promise<SyncReport> {
  const release = await lock(join(cacheFolder(options), "sync.lock"));
  return syncAll(options, request).finally(release);
}

async function syncAll(options: CapabilityOptions, request: SyncRequest): Promise<SyncReport> {
  const { apply = false, targets = [] } = request;
  const { sources: declared, broken } = readSources(options.root);
  const sourceIds = [...declared, ...broken].map(({ id }) => id);
  const holders = readHolders(options.root);
  const matched = new Set(targets.filter((target) => sourceIds.includes(target)));
  const run: Run = { options, apply, targets, declared, sourceIds, holders, matched };

  const sources: SourceReport[] = [];
  const concerned = concernedSources(run);
  for (const source of declared.filter(({ id }) => concerned.includes(id))) {
    request.onSource?.(source.id);
    sources.push(await syncSource(source, run));
  }
  for (const { id, error } of broken.filter(({ id }) => concerned.includes(id))) {
    sources.push({ id, errors: [error], warnings: [], items: [] });
  }
  // A name was honoured if any of the folders that share its id was taken.
  const placed = sources.flatMap(({ items }) => items.filter(({ status }) => status !== "collision"));
  const refused = ({ id, status }: SyncItem) =>
    status === "failed" || (apply && targets.includes(id) && !placed.some((item) => item.id === id));
  const report: SyncReport = {
    schemaVersion: 1,
    checkedAt: new Date().toISOString(),
    apply,
    ok: sources.every(({ errors, items }) => errors.length === 0 && !items.some(refused)),
    sources,
    orphans: holders.filter(({ record }) => record && !sourceIds.includes(record.sourceId)).map(({ id }) => id),
  };
  recordHealth(options, report);
  const unknown = targets.find((target) => !matched.has(target));
  if (unknown !== undefined && report.ok) {
    const others = apply && matched.size > 0 ? " The other names were applied." : "";
    const remedy = "`librarian sources sync` lists the ids.";
    throw new UserError(`No source has the id "${clip(unknown, 200)}" or offers it.${others} ${remedy}`, "not-found");
  }
  return report;
}

/** A capability that is not imported yet may be in any source. */
function concernedSources({ targets, sourceIds, holders }: Run): string[] {
  const owners = targets.map((target) =>
    sourceIds.includes(target) ? target : (holders.find((holder) => names(target, holder))?.record?.sourceId ?? ""),
  );
  return owners.length > 0 && owners.every((id) => sourceIds.includes(id)) ? owners : sourceIds;
}

function names(target: string, { id, namespace, slug }: Pick<Holder, "id" | "namespace" | "slug">): boolean {
  return target === id || target === `${namespace}/${slug}`;
}

async function syncSource(source: Source, run: Run): Promise<SourceReport> {
  const { trees, errors, revision, links } = await openSource(source, run.declared, run.options);
  const imported = run.holders.filter(({ record }) => record?.sourceId === source.id);
  const candidates: Candidate[] = [];
  for (const tree of trees) {
    try {
      candidates.push(...(await findCandidates(source, tree)));
    } catch (error) {
      errors.push(messageOf(error));
    }
  }
  // An import stays with the folder that it came from, and keeps the id that it has.
  const held = new Map(candidates.map((candidate) => [candidate, holderOf(candidate, imported)]));
  const ordered = candidates.toSorted((a, b) => Number(!!held.get(b)) - Number(!!held.get(a)));

  const items = new Map<SyncItem, string | undefined>();
  const taken = new Map<string, Candidate>();
  for (const found of ordered) {
    const { id, namespace, slug } = held.get(found) ?? found;
    const candidate = { ...found, id, namespace, slug };
    const item = { id, applied: false, repository: found.tree.origin.repository, path: found.path };
    const first = taken.get(id);
    if (first) {
      if (await areCopies(source, first, candidate)) continue;
      const place = first.tree === found.tree ? first.path : `${first.tree.origin.repository}/${first.path}`;
      const choice = source.type === "folder" ? "paths" : "roots";
      const remedy = source.installed ? "Rename or delete one of them." : `Narrow \`${choice}\` to one of them.`;
      const detail = `${place || "The top folder"} has this id too, and is used. ${remedy}`;
      items.set({ ...item, status: "collision", detail }, undefined);
      continue;
    }
    taken.set(id, candidate);
    const named = isNamed(source, candidate, run);
    try {
      const offer = await readOffer(source, candidate);
      const likeness = likenessOf(offer.files.find(({ path }) => path === "SKILL.md")?.content);
      items.set({ ...item, ...syncOffer(source, candidate, offer, named, run) }, likeness);
    } catch (error) {
      items.set({ ...item, status: "failed", detail: messageOf(error) }, undefined);
    }
  }
  // What is absent from a source that was not wholly read may well still be there.
  const gone = errors.length > 0 ? [] : imported.filter(({ id }) => !taken.has(id));
  for (const holder of gone) isNamed(source, holder, run);
  return {
    id: source.id,
    type: source.type,
    address: addressOf(source),
    update: source.update,
    revision,
    errors,
    warnings: errors.length > 0 ? [] : warningsOf(source, candidates, trees),
    links,
    items: [...items.keys(), ...gone.map((holder) => goneItem(holder, items))].sort((a, b) =>
      a.id.localeCompare(b.id, "en"),
    ),
  };
}

/** A skill is often copied into each client's folder. Equal copies leave nothing to choose. */
async function areCopies(source: Source, ...candidates: Candidate[]): Promise<boolean> {
  const offers = await Promise.all(candidates.map((candidate) => readOffer(source, candidate))).catch(() => []);
  return new Set(offers.map(({ provenance }) => provenance.contentHash)).size === 1;
}

function holderOf({ tree, path, namespace }: Candidate, imported: Holder[]): Holder | undefined {
  return imported.find(
    (holder) =>
      holder.namespace === namespace &&
      holder.record?.repository?.toLowerCase() === tree.origin.repository?.toLowerCase() &&
      (holder.record?.path ?? "").replace(/^\.$/, "") === path,
  );
}

/** Whether the request names a capability or its source. Where the two share an id, the source is meant. */
function isNamed(source: Source, capability: Pick<Holder, "id" | "namespace" | "slug">, run: Run): boolean {
  const own = run.targets.filter((target) => !run.sourceIds.includes(target) && names(target, capability));
  for (const target of own) run.matched.add(target);
  return own.length > 0 || run.targets.includes(source.id);
}

function syncOffer(source: Source, candidate: Candidate, offer: Offer, named: boolean, run: Run) {
  const { id, namespace, slug } = candidate;
  const holders = run.holders.filter((holder) => holder.id === id);
  const holder = holders.find((holder) => !isOurs(holder, offer, run)) ?? holders[0];
  if (holder?.error) throw new UserError(`${holder.error} Repair it, or delete it to import the capability again.`);
  if (holder && !isOurs(holder, offer, run)) {
    const owner = holder.record
      ? `The source ${holder.record.sourceId}`
      : `Your own ${holder.namespace}/${holder.slug}`;
    return { status: "collision" as const, detail: `${owner} has this id. Change \`namespace\`, or \`exclude\` it.` };
  }
  const folder = holder?.folder ?? join(run.options.root, "capabilities", namespace, slug);
  const record = holder?.record;
  const state = {
    ...compare(folder, record, offer),
    localRevision: record?.revision?.value,
    availableRevision: offer.provenance.revision?.value,
    skipped: offer.provenance.skippedAssets.map(({ path, reason }) => ({ path, reason })),
  };
  if (holder) holder.record = { ...offer.provenance };
  else run.holders.push({ id, namespace, slug, folder, record: offer.provenance });
  // The same content under a source that was renamed: only the record is behind.
  const status = state.status === "unchanged" && record?.sourceId !== source.id ? "update" : state.status;
  if (status === "unchanged") return state;

  const edits = localEdits(folder, record, offer);
  const interrupted = record !== undefined && status === "edited" && !existsSync(join(folder, "upstream"));
  const allowed = status === "new" ? source.update !== "manual" : status === "update" && source.update === "auto";
  const accepted = run.targets.length > 0 ? named : interrupted || (allowed && edits.length === 0);
  const edited = edits.length > 0 ? `Edited in upstream/: ${clip(edits.join(", "), 300)}.` : undefined;
  if (!run.apply || !accepted) {
    return { ...state, status, detail: edited && `${edited} Your changes belong in overrides/.` };
  }
  const kept = install(folder, offer, edits.length > 0);
  return { ...state, status, applied: true, detail: kept && `${edited} Kept in ${relative(run.options.root, kept)}.` };
}

/** An import belongs to its source, or to whichever source has its repository once that source is undeclared. */
function isOurs({ record }: Holder, { provenance }: Offer, { sourceIds }: Run): boolean {
  if (record?.sourceId === provenance.sourceId) return true;
  return record !== undefined && !sourceIds.includes(record.sourceId) && record.repository === provenance.repository;
}

function goneItem(holder: Holder, offered: Map<SyncItem, string | undefined>): SyncItem {
  const { repository, path, revision } = holder.record ?? {};
  const likeness = likenessOnDisk(holder);
  const [successor] =
    [...offered].find(
      ([item, other]) => (likeness && other === likeness) || (item.path === path && item.repository === repository),
    ) ?? [];
  const cause = successor ? `It is now ${successor.id}.` : "The source no longer offers it.";
  const yours = existsSync(join(holder.folder, "overrides")) ? " Your overrides/ are in it: move them first." : "";
  return {
    id: holder.id,
    status: successor ? "renamed" : "removed",
    applied: false,
    repository,
    path,
    localRevision: revision?.value,
    detail: `${cause} This copy stays until you delete ${holder.folder}.${yours}`,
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
