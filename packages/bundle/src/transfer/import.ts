import { editBytes, readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import { parseConcept } from "@librarian/okf";
import { actionOf } from "../changes/history.ts";
import { contentOfFile, loadContent, sameContent, storePayload, storePieces } from "../changes/payloads.ts";
import { withPin } from "../draft/pins.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isConceptPath, isReserved, locate, statOf } from "../paths.ts";
import { storeProposal } from "../proposals/store.ts";
import type { Proposal } from "../proposals/types.ts";
import { removeUnusedPayloads } from "../proposals/unused-payloads.ts";
import type { Content, Edit } from "../types.ts";
import { checkFileSize, describeFiles, listFiles } from "./files.ts";
import { importedIndex, isIndexPath } from "./indexes.ts";

/** An import's first files are kept in the proposal itself, up to this size. The others become payloads. */
const INLINE_BYTES = 2 ** 20;
/** A proposal's list of files is held in memory, so this bounds the memory that an import takes. */
const MAX_FILES = 50_000;

/** `merge` adds and overwrites. `replace` also deletes what the source lacks. */
export type Strategy = "merge" | "replace";

/** A file of a source: whole, or in pieces when it is large. */
export type ImportedFile = { path: string; bytes: Uint8Array } | { path: string; pieces: Iterable<Uint8Array> };

/** The files to import, and how to treat those that the bundle already has. */
export interface ImportSource {
  /** What messages call it, such as "the folder notes". */
  name: string;
  files: Iterable<ImportedFile>;
  /** The `index.md` files that hold a person's own words. */
  indexes?: Iterable<ImportedFile>;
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
): Promise<ProposalOutcome> {
  if (strategy === "replace" && !source.mayDelete) {
    throw new UserError(`Only an export or a folder of Markdown can replace the bundle. Merge ${source.name} instead.`);
  }
  const proposal = await kb.locked(() => {
    try {
      return proposeImport(kb, source, strategy);
    } finally {
      removeUnusedPayloads(kb.root);
    }
  });
  if (proposal) return { ran: true, proposal };
  const notes = source.notes ?? [];
  return { ran: false, reason: [`The bundle already holds everything in ${source.name}.`, ...notes].join(" ") };
}

/** Holds one file in memory at a time. Each is a group of its own. The caller holds the bundle's lock. */
function proposeImport(kb: KnowledgeBase, source: ImportSource, strategy: Strategy): Proposal | undefined {
  const edits: Edit<Content>[] = [];
  const untyped: string[] = [];
  const pinned: string[] = [];
  let inlineBytes = 0;
  for (const { path, before, after: imported } of importEdits(kb, source, strategy)) {
    if (edits.length === MAX_FILES) {
      throw new UserError(`An import changes at most ${MAX_FILES.toLocaleString("en")} files. Import fewer at once.`);
    }
    const bytes = imported && isConceptPath(path) ? loadContent(imported) : undefined;
    const concept = bytes && parseConcept(readText(bytes), path);
    const after = bytes && concept?.meta.pin ? editBytes(bytes, (text) => withPin(text, "waiting")) : imported;
    if (after !== imported && sameContent(before, after)) continue;
    if (concept?.meta.pin) pinned.push(path);
    if (concept?.problems.some(({ severity }) => severity === "error")) untyped.push(path);
    const size = (before?.length ?? 0) + (after?.length ?? 0);
    const isInline = inlineBytes + size <= INLINE_BYTES;
    if (isInline) inlineBytes += size;
    const keep = (content: Content | null): Content | null =>
      content && !isInline ? storePayload(kb.root, content) : content;
    edits.push({ path, before: keep(before), after: keep(after), group: path });
  }
  return storeProposal(kb, {
    kind: "import",
    instruction: `Import ${source.name} (${strategy})`,
    summary: `Import ${source.name}: ${countByAction(edits)}`,
    reasons: [...missingTypeNotes(untyped), ...waitingPinNotes(pinned), ...(source.notes ?? [])],
    edits,
  });
}

function* importEdits(
  { root, exclusions }: KnowledgeBase,
  source: ImportSource,
  strategy: Strategy,
): Generator<Edit<Content>> {
  const seen = new Set<string>();
  for (const file of source.files) {
    const path = exclusions.check(locate(root, file.path));
    if (isReserved(path)) throw new UserError(`Librarian keeps ${path} itself. Leave it out of the import.`);
    if (seen.has(path)) throw new UserError(`${path} is in the import twice. Leave one out.`);
    checkIsNoFolder(root, path);
    const after = contentOf(root, file);
    checkFileSize(path, after.length);
    seen.add(path);
    const before = contentOfFile(root + path);
    if (before && source.addsOnly) continue;
    if (!sameContent(before, after)) yield { path, before, after };
  }
  for (const path of strategy === "replace" ? listFiles(root, exclusions).paths : []) {
    if (seen.has(path) || isReserved(path) || !source.mayDelete?.(path)) continue;
    seen.add(path);
    yield { path, before: contentOfFile(root + path), after: null };
  }
  for (const index of source.indexes ?? []) {
    const path = locate(root, index.path);
    if (!isIndexPath(path)) throw new UserError(`${path} is among the indexes but is no index.md. Leave it out.`);
    checkIsNoFolder(root, path);
    const edit = importedIndex(root, path, loadContent(contentOf(root, index)), seen);
    if (edit) yield edit;
  }
}

function contentOf(root: string, file: ImportedFile): Content {
  return "bytes" in file ? file.bytes : storePieces(root, file.pieces);
}

function checkIsNoFolder(root: string, path: string): void {
  if (statOf(root + path)?.isFile() === false) throw new UserError(`${path} is a folder here. Rename one of them.`);
}

function countByAction(edits: Edit<Content>[]): string {
  const words = { create: "new", update: "overwritten", delete: "deleted" };
  return [...Map.groupBy(edits, actionOf)]
    .map(([action, some]) => `${plural(some.length, "file")} ${words[action]}`)
    .join(", ");
}

/** Tells the reviewer of concepts that are not valid OKF. They are imported all the same. */
function missingTypeNotes(paths: string[]): string[] {
  return paths.length
    ? [`No readable \`type\` in ${describeFiles(paths)}. They are kept as they are, and searchable.`]
    : [];
}

function waitingPinNotes(paths: string[]): string[] {
  return paths.length
    ? [`The pins of ${describeFiles(paths)} will wait until you accept them with \`librarian pin\`.`]
    : [];
}
