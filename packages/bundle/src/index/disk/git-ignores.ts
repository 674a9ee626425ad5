import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { readText } from "@librarian/base/encoding";
import ignore, { type Ignore } from "ignore";
import { statIfAllowed } from "../file-record.ts";

interface FolderRules {
  /** Git looks no further into a folder that is ignored. */
  isIgnored: boolean;
  /** The `.gitignore` files that apply, nearest first. `prefix` is the path of one's folder, with a final slash. */
  files: { prefix: string; patterns: Ignore }[];
}

/** What a bundle's own `.gitignore` files name. Each is read once, until `clear`. It needs no Git and no repository. */
export class GitIgnores {
  private readonly folders = new Map<string, FolderRules>();

  constructor(private readonly root: string) {}

  /** Whether a path is ignored. A folder's path ends with a slash. */
  has(path: string): boolean {
    const { isIgnored, files } = this.rulesOf(posix.dirname(path));
    if (isIgnored) return true;
    for (const { prefix, patterns } of files) {
      const { ignored, unignored } = patterns.test(path.slice(prefix.length));
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  clear(): void {
    this.folders.clear();
  }

  private rulesOf(folder: string): FolderRules {
    return this.folders.getOrInsertComputed(folder, () => {
      if (folder === "/") return { isIgnored: false, files: this.read("/") };
      const prefix = `${folder}/`;
      if (this.has(prefix)) return { isIgnored: true, files: [] };
      return { isIgnored: false, files: [...this.read(prefix), ...this.rulesOf(posix.dirname(folder)).files] };
    });
  }

  private read(prefix: string): FolderRules["files"] {
    const file = `${this.root}${prefix}.gitignore`;
    if (!statIfAllowed(file)?.isFile()) return [];
    try {
      return [{ prefix, patterns: ignore({ ignorecase: false }).add(readText(readFileSync(file))) }];
    } catch {
      return []; // Git too goes on without a file that it cannot read.
    }
  }
}
