import { UserError } from "@librarian/base/errors";
import { readBytes } from "@librarian/base/files";
import { type ChangeRecord, changeHeaders, changeIds, readRecordIfWhole } from "../changes/history.ts";
import { forgetInIndexes } from "../changes/index-edits.ts";
import { forgetInLog } from "../changes/log-edits.ts";
import { hashOf } from "../changes/payloads.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isInbox, isReserved, locateConcept, statOf } from "../paths.ts";
import type { ProposalEdit } from "../proposals/types.ts";
import type { ChangeHeader, Content, Edit } from "../types.ts";
import { notesFiledInto } from "./filed-notes.ts";
import { hasTenant, Lineage, type Tenant } from "./lineage.ts";
import { namesBeforeManualRename } from "./manual-renames.ts";
import { listsAny, namesAny } from "./mentions.ts";
import { forgetInProposals } from "./proposal.ts";
import { commitUnrecorded, rewriteRecords } from "./stores.ts";

export interface Purged {
  path: string;
  /** The path, the other names that the concept has had, and the inbox notes that went into it. */
  paths: string[];
  deleted: boolean;
  changes: number;
  proposals: number;
  /** Concepts that still link to it. Their own words are left alone. */
  linkedFrom: string[];
  /** Notes that went into it and are back in the inbox. They may hold other facts, so they are left alone. */
  waitingNotes: string[];
  warnings: string[];
}

/** Deletes a concept and takes it out of `index.md`, `log.md`, history, proposals and the caches, leaving no record. */
export async function purge(kb: KnowledgeBase, input: string): Promise<Purged> {
  const { root } = kb;
  const path = locateConcept(root, input);
  const linkedFrom = [...new Set((await kb.links(path)).map(({ from }) => from))].filter((from) => from !== path);
  return kb.locked(async (commit) => {
    const before = readBytes(root + path);
    const { paths, waitingNotes, records, proposals, summaries } = findCopies(root, path);
    // An earlier name may belong to another concept by now, whose entry stays.
    const absent = paths.filter((name) => name === path || !statOf(root + name));
    const warnings = await commitUnrecorded(kb, commit, "Forgot a concept", [
      ...(before ? [{ path, before, after: null }] : []),
      ...forgetInIndexes(root, absent),
      ...forgetInLog(root, paths, summaries),
      ...records,
      ...proposals,
    ]);
    const counts = { changes: records.length, proposals: proposals.length };
    return { path, paths, deleted: before !== null, ...counts, linkedFrom, waitingNotes, warnings };
  });
}

/** The edits that take a concept out of history and proposals, and the summaries of the changes that touched it. */
interface Copies extends Pick<Purged, "paths" | "waitingNotes"> {
  records: Edit[];
  proposals: Edit[];
  summaries: string[];
}

/** Finds the concept at a path, and all that were there before and do not live on elsewhere. */
function findCopies(root: string, path: string): Copies {
  const history = [...changeHeaders(root)];
  const lineage = new Lineage(root, history);
  const isLive = (tenant: Tenant): boolean =>
    hasTenant([tenant], lineage.tenantOf(tenant.path)) && !!statOf(root + tenant.path);
  const livesElsewhere = (tenant: Tenant): boolean => tenant.path !== path && isLive(tenant);
  const concepts = lineage.tenantsOf(path).map((tenant) => lineage.follow([tenant]));
  const meant = concepts.filter((tenants, at) => at === concepts.length - 1 || !tenants.some(livesElsewhere));
  const renamed = namesBeforeManualRename(root, path, history).map((name) => lineage.tenantOf(name));
  const copies = copiesOf(root, history, lineage, lineage.follow([...meant.flat(), ...renamed]));
  if (statOf(root + path) || copies.records.length > 0) return copies;

  const moved = concepts.flat().findLast(livesElsewhere);
  if (moved) throw new UserError(`${path} has moved to ${moved.path}. Forget that, and its earlier names go with it.`);
  if (copies.proposals.length > 0) return copies;
  throw new UserError(
    `There is no concept ${path}, and no record of one. Find it with \`librarian search\`.`,
    "not-found",
  );
}

function copiesOf(root: string, history: ChangeHeader[], lineage: Lineage, concept: Tenant[]): Copies {
  const notes = notesOf(root, history, (path, id) => hasTenant(concept, lineage.tenantOf(path, id)));
  const waitingNotes = notes.filter((note) => statOf(root + note));
  const filedNotes = notes.filter((note) => !waitingNotes.includes(note));
  const tenants = [...concept, ...filedNotes.flatMap((note) => lineage.tenantsOf(note))];
  const paths = new Set(tenants.map(({ path }) => path));
  const isIn = (text: string): boolean => namesAny(text, paths);

  // The versions of other concepts that have used the same paths. A proposal's edit of one of them stays.
  const otherVersions = new Set<string | null>();
  for (const path of paths) {
    if (!hasTenant(tenants, lineage.tenantOf(path))) otherVersions.add(hashOf(readBytes(root + path)));
  }
  const ownVersions = new Set<string | null>();
  const summaries: string[] = [];
  const rewriteRecord = (record: ChangeRecord): ChangeRecord | undefined => {
    const isForgotten = (edit: Edit<Content>): boolean =>
      hasTenant(tenants, lineage.tenantOf(edit.path, record.id)) || listsAny(edit, paths);
    const edits = record.edits.filter((edit) => !isForgotten(edit));
    const kept = new Set(edits);
    for (const edit of record.edits.filter(({ path }) => paths.has(path))) {
      const versions = kept.has(edit) ? otherVersions : ownVersions;
      versions.add(hashOf(edit.before)).add(hashOf(edit.after));
    }
    if (edits.length === record.edits.length) return undefined;
    summaries.push(record.summary);
    return { ...record, summary: "(forgotten)", edits };
  };
  const unrelated = history.filter(({ files }) => !files.some(({ path }) => paths.has(path) || isReserved(path)));
  const ids = new Set(changeIds(root)).difference(new Set(unrelated.map(({ id }) => id)));
  const records = rewriteRecords(root, [...ids], { rewrite: rewriteRecord, isIn });

  const isOfConcept = ({ path, beforeHash, afterHash }: ProposalEdit): boolean =>
    paths.has(path) && (!otherVersions.has(beforeHash ?? afterHash) || ownVersions.has(afterHash ?? ""));
  const proposals = forgetInProposals(root, paths, isOfConcept);
  return { paths: [...paths], waitingNotes, records, proposals, summaries };
}

/** The inbox notes that were filed into a concept. `isConcept` says whether a path meant it when a change was made. */
function notesOf(root: string, history: ChangeHeader[], isConcept: (path: string, id: string) => boolean): string[] {
  const filings = history.filter(({ files }) => files.some(({ path, action }) => action === "delete" && isInbox(path)));
  const notes = filings.flatMap(({ id }) => {
    const record = readRecordIfWhole(root, id);
    return record ? notesFiledInto(record, (path) => isConcept(path, id)) : [];
  });
  return [...new Set(notes)];
}
