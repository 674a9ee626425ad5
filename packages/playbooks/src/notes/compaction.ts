import { plural } from "@librarian/base/text";
import type { Edit } from "@librarian/bundle";
import { withFields } from "../concept-file.ts";
import type { Server } from "../types.ts";
import { redundantNotes } from "./redundant.ts";

/** The edits that drop a server's duplicate and superseded notes. Their tags pass to the notes that stay. */
export function planCompaction(server: Server): { summary: string; reasons: string[]; edits: Edit[] } {
  const redundant = redundantNotes(server);
  const removals = redundant.map(({ note, why }) => ({
    path: note.path,
    before: note.bytes,
    after: null,
    summary: `Drop a note on ${server.name}: ${why}`,
  }));
  const retagged = [...Map.groupBy(redundant, ({ keeper }) => keeper)].flatMap(([keeper, dropped]) => {
    const tags = [...new Set([...(keeper?.tags ?? []), ...dropped.flatMap(({ note }) => note.tags)])];
    if (!keeper || tags.every((tag) => keeper.tags.includes(tag))) return [];
    return [{ path: keeper.path, before: keeper.bytes, after: withFields(keeper.bytes, { tags }) }];
  });
  return {
    summary: `Drop ${plural(redundant.length, "duplicate or superseded note")} on ${server.name}`,
    reasons: redundant.map(({ note, why, keeper }) => `${note.path}: ${why}${keeper ? ` (kept: ${keeper.path})` : ""}`),
    edits: [...removals, ...retagged],
  };
}
