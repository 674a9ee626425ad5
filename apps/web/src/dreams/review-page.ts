import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { isConceptPath, type KnowledgeBase } from "@librarian/bundle";
import {
  changedPaths,
  contentOf,
  groupsHolding,
  headerOf,
  linksLeftBehind,
  loadProposedEdit,
  type Proposal,
  type ProposalEdit,
  type ProposalHeader,
} from "@librarian/bundle/proposals";
import type { FileTexts, ProposalBrief, ReviewFile, ReviewPage } from "./review-types.ts";

/** The texts of a file come with its page up to this size, both versions together. */
const INLINE_BYTES = 64 * 1024;
const LISTED = 10;

export function briefOf({ paths, signals, basis, waiting, ...header }: ProposalHeader): ProposalBrief {
  return { ...header, editCount: paths.length };
}

/** What a reviewer needs of a proposal, with one page of the files whose paths hold `filter`. */
export async function reviewPage(
  kb: KnowledgeBase,
  proposal: Proposal,
  { offset, limit, filter }: { offset: number; limit: number; filter: string },
): Promise<ReviewPage> {
  const groups = Map.groupBy(proposal.edits, ({ group }) => group);
  const stale = new Set(changedPaths(kb.root, proposal));
  const blocked = groupsHolding(proposal, [...stale]);
  const matching = [...groups.values()]
    .flatMap((edits) => edits.toSorted((a, b) => deletionsLast(a) - deletionsLast(b)))
    .filter(({ path }) => path.toLowerCase().includes(filter.toLowerCase()));
  const toFile = (edit: ProposalEdit): ReviewFile => {
    const { path, action, summary, group, beforeHash, afterHash } = edit;
    const beforeSize = contentOf(kb.root, edit, "before")?.length ?? null;
    const afterSize = contentOf(kb.root, edit, "after")?.length ?? null;
    const isSmall = (beforeSize ?? 0) + (afterSize ?? 0) <= INLINE_BYTES;
    const content = isSmall ? readIfWhole(kb.root, edit) : undefined;
    return {
      path,
      action,
      summary,
      beforeHash,
      afterHash,
      beforeSize,
      afterSize,
      group: group ?? "",
      groupSize: groups.get(group)?.length ?? 1,
      stale: stale.has(path),
      blocked: blocked.has(group),
      texts: content?.texts,
      isBinary: content !== undefined && !content.texts,
      isConcept: isConceptPath(path),
    };
  };
  const linkers = await linksLeftBehind(kb, proposal);
  const linked = proposal.edits.filter(({ path }) => linkers.has(path)).slice(0, LISTED);
  return {
    ...briefOf(headerOf(proposal)),
    files: matching.slice(offset, offset + limit).map(toFile),
    matching: matching.length,
    groupCount: groups.size,
    stale: [...stale],
    blockedGroups: [...blocked].map((group) => group ?? ""),
    blockedCount: proposal.edits.filter(({ group }) => blocked.has(group)).length,
    leftLinks: linked.map(({ path, group = "" }) => ({ path, group, from: linkers.get(path)?.slice(0, LISTED) ?? [] })),
  };
}

/** Both versions as the bundle would read them. Undefined for a file that is not Markdown and holds a zero byte. */
export function textsOf(root: string, edit: ProposalEdit): FileTexts | undefined {
  const { path, before, after } = loadProposedEdit(root, edit);
  if (!/\.md$/i.test(path) && (before?.includes(0) || after?.includes(0))) return undefined;
  return { before: before && readText(before), after: after && readText(after) };
}

/** One damaged payload must not hide the other files. Its error comes when that file is asked for. */
function readIfWhole(root: string, edit: ProposalEdit): { texts?: FileTexts } | undefined {
  try {
    return { texts: textsOf(root, edit) };
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** A deletion mostly follows from the other edits of its group, as when a note has been filed. */
function deletionsLast({ action }: ProposalEdit): number {
  return Number(action === "delete");
}
