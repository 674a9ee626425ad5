import { existsSync, realpathSync } from "node:fs";
import { readConfig } from "@librarian/bundle/team-config";
import { checkoutAt } from "@librarian/memory/project";

/** Whether one of two folders is the other, or holds it. */
export function overlaps(a: string, b: string): boolean {
  return `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
}

/** Whether a folder that is meant as the personal bundle overlaps the team's notes of the repository that it is in. */
export function isTeamFolder(folder: string, home: string): boolean {
  if (!existsSync(folder)) return false;
  try {
    const real = realpathSync.native(folder);
    const root = checkoutAt(real, home)?.root;
    const config = root && readConfig(root);
    return Boolean(config && overlaps(real, `${root}/${config.bundle}`));
  } catch {
    return false; // An invalid librarian.toml names no folder.
  }
}
