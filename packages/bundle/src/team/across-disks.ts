import { readFileSync, statSync } from "node:fs";
import type { Disk } from "@librarian/base/disk";
import { codeOf } from "@librarian/base/errors";
import { writeAtomically } from "@librarian/base/files";

/** A disk whose `rename` also works between file systems, since a checkout and its state may lie on two. */
export function acrossDisks(disk: Disk): Disk {
  return {
    ...disk,
    rename(from, to) {
      try {
        disk.rename(from, to);
      } catch (error) {
        if (codeOf(error) !== "EXDEV") throw error;
        writeAtomically(to, readFileSync(from), statSync(from).mode);
        disk.remove(from);
      }
    },
  };
}
