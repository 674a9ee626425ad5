import { type Dirent, readdirSync, readFileSync, type Stats } from "node:fs";
import { signatureOf } from "@librarian/base/files";
import { sha256 } from "@librarian/base/hash";
import { Exclusions } from "../../exclusions.ts";
import { isConceptPath, isHidden, isReserved, statOf } from "../../paths.ts";
import type { BundleOptions } from "../../types.ts";
import type { BundleIndex } from "../bundle-index.ts";
import { asIgnored, type FileRecord, readForIndex, statIfAllowed } from "../file-record.ts";
import { GitIgnores } from "./git-ignores.ts";
import type { Watcher } from "./watcher.ts";

const IGNORED_MARK = ":ignored";

/** Compares the files on disk with the index, and reads those that differ, minding exclusions and `.gitignore`. */
export class Scanner {
  private readonly exclusions: Exclusions;
  private readonly gitIgnores: GitIgnores;

  constructor(
    private readonly root: string,
    private readonly options: Pick<BundleOptions, "exclude" | "team">,
    private readonly watcher?: Watcher,
  ) {
    this.exclusions = new Exclusions(options.exclude, options.team);
    this.gitIgnores = new GitIgnores(root);
  }

  /** The files under a folder that are not as the index has them. Only metadata is read. Each folder gets a watch. */
  changedUnder(index: BundleIndex, top: string): string[] {
    const known = index.signatures(top);
    const changed: string[] = [];
    this.gitIgnores.clear();
    this.watcher?.drop(top);
    const folders = statOf(this.root + top.replace(/\/$/, ""))?.isDirectory() ? [top] : [];
    for (const folder of folders) {
      if (this.exclusions.has(folder, true)) continue;
      this.watcher?.add(folder);
      let entries: Dirent[] = [];
      try {
        entries = readdirSync(this.root + folder, { withFileTypes: true });
      } catch {
        if (folder !== "/") changed.push(folder);
      }
      for (const entry of entries) {
        if (isHidden(entry.name)) continue;
        const path = `${folder === "/" ? "" : folder}/${entry.name}`;
        if (entry.isDirectory()) folders.push(path);
        else if (entry.isSymbolicLink() || isIndexed(path)) {
          const isCurrent =
            known.has(path) && known.get(path) === this.signature(path, statIfAllowed(this.root + path));
          if (!isCurrent) changed.push(path);
          known.delete(path);
        }
      }
    }
    return [...changed, ...known.keys()];
  }

  /** Whether a file is not as the index has it. An edit can keep size and times, which `byHash` sees through. */
  differs(index: BundleIndex, path: string, stat: Stats | undefined, byHash: boolean): boolean {
    if (index.signature(path) !== this.signature(path, stat)) return true;
    return byHash && !isReserved(path) && !hasHash(this.root + path, index.entry(path)?.hash);
  }

  /** What the index should hold for a file. `readAhead` is used if the file has not changed since it was made. */
  record(index: BundleIndex, path: string, stat: Stats | undefined, readAhead?: FileRecord): FileRecord {
    if (this.exclusions.has(path)) return { path, problems: [] };
    if (readAhead && readAhead.signature === signatureOf(stat)) return this.withGitIgnores(readAhead);
    return this.withGitIgnores(readForIndex(this.root, path, index.fullText.counter, this.options.team));
  }

  /** Has the `.gitignore` files read again when they are next needed. */
  forgetGitIgnores(): void {
    this.gitIgnores.clear();
  }

  /** Changes when a file does, or whether Git ignores it. Undefined for a file that is absent or left out. */
  private signature(path: string, stat: Stats | undefined): string | undefined {
    if (!stat || this.exclusions.has(path)) return undefined;
    return signatureOf(stat) + (this.gitIgnores.has(path) ? IGNORED_MARK : "");
  }

  /** A record as `.gitignore` leaves it. */
  private withGitIgnores(record: FileRecord): FileRecord {
    if (!record.signature || !this.gitIgnores.has(record.path)) return record;
    return { ...asIgnored(record), signature: record.signature + IGNORED_MARK };
  }
}

export function isIndexed(path: string): boolean {
  return isConceptPath(path) || isReserved(path);
}

/** Whether a file's SHA-256 is `hash`. False when it cannot be read. */
function hasHash(file: string, hash: string | undefined): boolean {
  try {
    return hash !== undefined && sha256(readFileSync(file)) === hash;
  } catch {
    return false;
  }
}
