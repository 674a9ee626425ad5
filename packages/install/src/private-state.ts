import { join } from "node:path";
import type { Check } from "@librarian/base/check";
import { isOpenToOthers, privateRoot, tightenTree } from "@librarian/base/private-files";

/** The home, and the folders in a bundle that hold copies of its notes' text. */
function privateFolders(home: string, bundle: string): string[] {
  return [home, join(bundle, ".librarian"), join(bundle, ".traces")];
}

/** Reports the folders of Librarian's own that other accounts can enter. */
export function privateStateCheck(home: string, bundle: string): Check {
  const name = "Private state";
  const open = privateFolders(home, bundle).filter(isOpenToOthers);
  if (open.length === 0) return { name, status: "ok", detail: "closed to other accounts" };
  const remedy = "Run `librarian integrate`, as the account that owns them.";
  return { name, status: "fail", detail: `other accounts can enter ${open.join(", ")}`, remedy };
}

/** Closes those folders, and returns the ones that it closed, or in a dry run would. */
export function closePrivateState(home: string, bundle: string, dryRun = false): string[] {
  const open = privateFolders(home, bundle).filter(isOpenToOthers);
  if (dryRun) return open;
  for (const folder of open) {
    // The home also holds a bundle and a catalog, whose files keep the modes that a person gave them.
    if (folder === home) privateRoot(folder);
    else tightenTree(folder);
  }
  return open.filter((folder) => !isOpenToOthers(folder));
}
