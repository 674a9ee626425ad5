import type { Git } from "./git.ts";
import { isReserved } from "./paths.ts";

export type Blob = { mode: string; id: string };

/** How one side of a merge has rearranged the bundle. Names start at the top of the repository. */
export interface Changes {
  /** By the old name. */
  moved: Map<string, { to: string; blob: Blob }>;
  /** The new names of moved files too. */
  created: Set<string>;
  deleted: Set<string>;
}

/** Git takes a new file for a moved one when half of their content is the same. */
export async function changesOf(git: Git, prefix: string, base: string, side: string): Promise<Changes> {
  const options = ["-r", "-z", "--raw", "--no-abbrev", "--find-renames", "--diff-filter=ADR"];
  const fields = (await git.text(["diff-tree", ...options, base, side, "--", prefix || "."])).split("\0");
  const changes: Changes = { moved: new Map(), created: new Set(), deleted: new Set() };
  for (let at = 0; fields[at]; ) {
    const [, mode = "", , id = "", status = ""] = (fields[at++] as string).split(" ");
    const name = fields[at++] ?? "";
    const to = status.startsWith("R") ? fields[at++] : undefined;
    if (status === "D") changes.deleted.add(name);
    else changes.created.add(to ?? name);
    // An index or a log belongs to its folder, whatever it resembles.
    if (to && ![name, to].some((one) => isReserved(`/${one}`))) changes.moved.set(name, { to, blob: { mode, id } });
  }
  return changes;
}
