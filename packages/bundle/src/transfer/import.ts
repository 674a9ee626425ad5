import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { readBytes, sameBytes } from "@librarian/base/files";
import { plural } from "@librarian/base/text";
import { parseConcept } from "@librarian/okf";
import { actionOf } from "../changes/history.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isConceptPath, isReserved, locate, statOf } from "../paths.ts";
import { propose, refuseIfPending } from "../proposals/store.ts";
import type { Proposal } from "../proposals/types.ts";
import type { Edit } from "../types.ts";
import { checkFileSize, describeFiles, listFiles } from "./files.ts";

/** A change is held in memory, so an import larger than this is staged one part at a time. */
const PART_BYTES = 256 * 2 ** 20;

/** `merge` adds and overwrites. `replace` also deletes what the source lacks. */
export type Strategy = "merge" | "replace";

/** The files to import, and how to treat those that the bundle already has. */
export interface ImportSource {
  /** What messages call it, such as "the folder notes". */
  name: string;
  files: Iterable<{ path: string; bytes: Uint8Array }>;
  /** Whether `replace` may delete a live file. Without it the source cannot replace. */
  mayDelete?: (path: string) => boolean;
  /** A file that the bundle already has stays as it is, however it has been edited. */
  addsOnly?: boolean;
  /** What the reviewer should know. Iterating `files` may add to it, so read it afterwards. */
  notes?: string[];
}

/** How an attempt to make a proposal ended. */
export interface ProposalOutcome {
  ran: boolean;
  /** Why there is no proposal. */
  reason?: string;
  proposal?: Proposal;
}

/** Stages an import as a proposal. A source with one bad entry stages nothing. */
export async function stageImport(
  kb: KnowledgeBase,
  source: ImportSource,
  strategy: Strategy = "merge",
  partBytes = PART_BYTES,
): Promise<ProposalOutcome> {
  refuseIfPending(kb.root);
  if (strategy === "replace" && !source.mayDelete) {
    throw new UserError(`Only an export or a folder of Markdown can replace the bundle. Merge ${source.name} instead.`);
  }
  const edits: Edit[] = [];
  let bytes = 0;
  let postponed = 0;
  for (const edit of importEdits(kb.root, source, strategy)) {
    bytes += (edit.before?.length ?? 0) + (edit.after?.length ?? 0);
    if (bytes <= partBytes || edits.length === 0) edits.push(edit);
    else postponed++;
  }
  const notes = source.notes ?? [];
  const reasons = [...missingTypeNotes(edits), ...notes];
  if (postponed > 0) {
    reasons.unshift(
      `This is one part of a large import. Apply it, then import again for ${plural(postponed, "more file")}.`,
    );
  }
  const proposal = await propose(kb, {
    kind: "import",
    instruction: `Import ${source.name} (${strategy})`,
    summary: `Import ${source.name}: ${countByAction(edits)}`,
    reasons,
    edits,
  });
  if (proposal) return { ran: true, proposal };
  return { ran: false, reason: [`The bundle already holds everything in ${source.name}.`, ...notes].join(" ") };
}

/** Deletions come last, so that no part of an import takes away what a later part was to replace. */
function* importEdits(root: string, source: ImportSource, strategy: Strategy): Generator<Edit> {
  const seen = new Set<string>();
  for (const file of source.files) {
    const path = locate(root, file.path);
    if (isReserved(path)) throw new UserError(`Librarian keeps ${path} itself. Leave it out of the import.`);
    if (seen.has(path)) throw new UserError(`${path} is in the import twice. Leave one out.`);
    if (statOf(root + path)?.isFile() === false) throw new UserError(`${path} is a folder here. Rename one of them.`);
    checkFileSize(path, file.bytes.length);
    seen.add(path);
    const before = readBytes(root + path);
    if (before && source.addsOnly) continue;
    if (!sameBytes(before, file.bytes)) yield { path, before, after: file.bytes };
  }
  if (strategy === "merge") return;
  for (const path of listFiles(root).paths) {
    if (seen.has(path) || isReserved(path) || !source.mayDelete?.(path)) continue;
    yield { path, before: readBytes(root + path), after: null };
  }
}

function countByAction(edits: Edit[]): string {
  const words = { create: "new", update: "overwritten", delete: "deleted" };
  return [...Map.groupBy(edits, actionOf)]
    .map(([action, some]) => `${plural(some.length, "file")} ${words[action]}`)
    .join(", ");
}

/** Tells the reviewer of concepts that are not valid OKF. They are imported all the same. */
function missingTypeNotes(edits: Edit[]): string[] {
  const paths = edits
    .filter(({ path, after }) => after && isConceptPath(path) && hasErrors(path, after))
    .map(({ path }) => path);
  return paths.length
    ? [`No readable \`type\` in ${describeFiles(paths)}. They are kept as they are, and searchable.`]
    : [];
}

function hasErrors(path: string, bytes: Uint8Array): boolean {
  return parseConcept(readText(bytes), path).problems.some(({ severity }) => severity === "error");
}
