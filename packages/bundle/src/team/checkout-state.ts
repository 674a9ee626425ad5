// What Librarian's home keeps for each checkout: its index, history and lock.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "@librarian/base/hash";
import { entriesIn, readPrivately, writePrivately } from "@librarian/base/private-files";
import { changeHeaders } from "../changes/history.ts";
import { STATE } from "../paths.ts";
import { stateFolder } from "../state.ts";

/** The file that holds the path of the checkout. */
const ROOT_FILE = `${STATE}/checkout`;
/** History may hold the only copy of a note that was never committed, and a checkout may be on an unplugged disk. */
const KEPT_DAYS = 30;

export interface CheckoutState {
  stateRoot: string;
  /** The checkout's folder, which may be gone. Undefined until it is recorded. */
  root?: string;
}

export function stateRootOf(home: string, root: string): string {
  return join(home, "checkouts", sha256(root).slice(0, 16));
}

export function checkoutStates(home: string): CheckoutState[] {
  const folders = entriesIn(join(home, "checkouts")).filter((entry) => entry.isDirectory());
  return folders.map(({ name }) => {
    const stateRoot = join(home, "checkouts", name);
    return { stateRoot, root: readPrivately(stateRoot + ROOT_FILE)?.toString() };
  });
}

/** Records whose state a folder holds, so that it can be pruned. */
export function recordCheckout(home: string, root: string): void {
  const stateRoot = stateRootOf(home, root);
  if (existsSync(stateRoot + ROOT_FILE)) return;
  stateFolder(stateRoot);
  writePrivately(stateRoot + ROOT_FILE, root);
}

/** Deletes the index of each checkout that is gone, and the rest once its last change is `KEPT_DAYS` old. */
export function pruneCheckouts(home: string, now: Date): void {
  for (const { stateRoot, root } of checkoutStates(home)) {
    if (!root || existsSync(root)) continue;
    const [newest] = changeHeaders(stateRoot);
    const isRecent = newest && now.getTime() - Date.parse(newest.at) < KEPT_DAYS * 86_400_000;
    rmSync(isRecent ? `${stateRoot}${STATE}/cache` : stateRoot, { recursive: true, force: true });
  }
}
