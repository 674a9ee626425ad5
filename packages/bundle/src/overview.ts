import { existsSync, opendirSync } from "node:fs";
import { writePrivately } from "@librarian/base/private-files";
import { clip, oneLine, plural } from "@librarian/base/text";
import type { BundleIndex } from "./index/bundle-index.ts";
import { readCached, stateFolder } from "./state.ts";

const OVERVIEW = "overview.txt";

/**
 * A few lines on what the bundle holds, for a server's `instructions`. They are needed before the bundle is opened,
 * so they come from the last saved overview or, if there is none, from the names in the bundle's top folder.
 */
export function readOverview(root: string): string {
  try {
    const saved = readCached(root, OVERVIEW);
    if (saved) return saved.replace(/^.*\n/, "");
  } catch {}
  const names = topNames(root);
  return names.length > 0 ? `The memory holds: ${joinWithin(names, 700)}.` : "The memory is empty so far.";
}

/** Saves an overview for the next process to read. A failure to write it is ignored. */
export function writeOverview(root: string, index: BundleIndex): void {
  // The first line says which state of the bundle it describes.
  const fingerprint = index.fingerprint();
  if (!existsSync(root) || readCached(root, OVERVIEW)?.startsWith(`${fingerprint}\n`)) return;
  const inventory = index.inventory();
  const newestTitles = index.find({}, 12).map(({ title }) => JSON.stringify(clip(title, 60)));
  const withCounts = (counts: Record<string, number>): string[] =>
    Object.entries(counts).flatMap(([name, count]) => (name && name !== "/" ? [`${clip(name, 40)} ${count}`] : []));
  const parts = {
    Folders: joinWithin(withCounts(inventory.folders), 250),
    Types: joinWithin(withCounts(inventory.types), 170),
    Newest: joinWithin(newestTitles, 400),
  };
  const lines = Object.entries(parts).flatMap(([name, items]) => (items ? [`${name}: ${items}.`] : []));
  try {
    writePrivately(
      `${stateFolder(root, "cache")}/${OVERVIEW}`,
      [fingerprint, `The memory holds ${plural(inventory.concepts, "concept")}.`, ...lines].join("\n"),
    );
  } catch {}
}

function topNames(root: string): string[] {
  const names: string[] = [];
  try {
    const folder = opendirSync(root);
    for (let entry = folder.readSync(); entry && names.length < 60; entry = folder.readSync()) {
      if (entry.name.startsWith(".") || /^(?:index|log)\.md$/.test(entry.name)) continue;
      if (entry.isDirectory() || /\.md$/i.test(entry.name)) names.push(entry.name + (entry.isDirectory() ? "/" : ""));
    }
    folder.closeSync();
  } catch {}
  return names.sort();
}

/** As many of the items as fit in `bytes`. */
function joinWithin(items: string[], bytes: number): string {
  let used = 0;
  const shown = items.map(oneLine).filter((item) => {
    used += Buffer.byteLength(item) + 2;
    return used <= bytes;
  });
  return shown.join(", ") + (shown.length < items.length ? ", …" : "");
}
