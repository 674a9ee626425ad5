import { accessSync, constants, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const TMPFS = "/dev/shm";
const ROOM_BYTES = 4 * 2 ** 30;

/** Where scratch folders go: in memory where possible, because on a disk tests spend most of their time in fsync. */
export const scratchRoot = isUsable(TMPFS) ? TMPFS : tmpdir();

/** Whether a folder has room, can be written, and lets programs in it run. A container's tmpfs often does not. */
function isUsable(folder) {
  const program = join(folder, `lt-${crypto.randomUUID()}`);
  try {
    const { bavail, bsize } = statfsSync(folder);
    if (bavail * bsize < ROOM_BYTES) return false;
    writeFileSync(program, "", { mode: 0o700 });
    accessSync(program, constants.X_OK);
    return true;
  } catch {
    return false;
  } finally {
    rmSync(program, { force: true });
  }
}
