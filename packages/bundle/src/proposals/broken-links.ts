import type { KnowledgeBase } from "../knowledge-base.ts";
import { linkName } from "../links.ts";
import type { Proposal } from "./types.ts";

/** For each concept that a pending proposal takes away, the concepts that link to it now and that it leaves alone. */
export async function linksLeftBehind(kb: KnowledgeBase, { status, edits }: Proposal): Promise<Map<string, string[]>> {
  const deleted = new Set(edits.filter(({ action }) => action === "delete").map(({ path }) => path));
  if (status !== "pending" || deleted.size === 0) return new Map();
  const edited = new Set(edits.map(({ path }) => path));
  const movedTo = new Map(edits.map(({ movedFrom, path }) => [movedFrom, path]));
  const linkers = new Map<string, string[]>();
  for (const { kind, from, to, target } of await kb.links()) {
    if (!to || !deleted.has(to) || edited.has(from)) continue;
    // A wiki link by file name alone still finds a concept that has moved to another folder.
    const follows = kind === "wiki" && !target.includes("/") && linkName(movedTo.get(to) ?? "") === linkName(to);
    const known = linkers.get(to) ?? [];
    if (!follows && !known.includes(from)) linkers.set(to, [...known, from]);
  }
  return linkers;
}
