import { lstatSync, readdirSync, type Stats } from "node:fs";
import { signatureOf } from "@librarian/base/files";

/** The names in the folders that were last listed, by `foldCase`. Without them, reading a folder's files is quadratic. */
const listings = new Map<string, { signature?: string; names: Map<string, string> }>();
const MAX_LISTINGS = 100;

/**
 * The spelling that a folder has for `name`: in its Unicode form (NFC or NFD) and, on a file system that ignores case,
 * in its case. A name that is not there is returned as it is.
 */
export function spellingOnDisk(folder: string, name: string): string {
  const stat = statIn(folder, name);
  if (stat) return ignoresCase(folder, name, stat) ? (listingOf(folder).get(foldCase(name)) ?? name) : name;
  if (/^[ -~]*$/.test(name) || !statIn(folder, ".")) return name;
  return readdirSync(folder).find((other) => other.normalize("NFC") === name.normalize("NFC")) ?? name;
}

function ignoresCase(folder: string, name: string, stat: Stats): boolean {
  const otherCase = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
  return otherCase !== name && statIn(folder, otherCase)?.ino === stat.ino;
}

function listingOf(folder: string): Map<string, string> {
  const signature = signatureOf(statIn(folder, "."));
  const known = listings.get(folder);
  if (known && known.signature === signature) return known.names;
  const names = new Map(readdirSync(folder).map((name) => [foldCase(name), name]));
  if (listings.size === MAX_LISTINGS) listings.clear();
  listings.set(folder, { signature, names });
  return names;
}

/** A name or path in the form that all its spellings share on a file system that ignores case. */
export function foldCase(name: string): string {
  return name.normalize("NFC").toLowerCase();
}

function statIn(folder: string, name: string): Stats | undefined {
  try {
    return lstatSync(`${folder}/${name}`, { throwIfNoEntry: false });
  } catch {
    return undefined; // Whoever goes on to use the path meets the same error, and reports it.
  }
}
