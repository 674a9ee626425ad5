import { type FSWatcher, watch } from "node:fs";
import { posix } from "node:path";
import { codeOf } from "@librarian/base/errors";
import { entriesIn } from "@librarian/base/private-files";
import { isHidden, statOf } from "../../paths.ts";

/** The system drops events when too many come at once, so after this many everything is looked at again. */
const MAX_EVENTS = 2000;

/**
 * Collects the paths that change. On Linux it watches folder by folder, which keeps `.git` and our own cache out of it.
 * On macOS it has one recursive watch, since each further one would restart the event stream and lose edits.
 */
export class Watcher {
  /** Whether the system has refused a watch. No change is reported from then on, until `close`. */
  hasFailed = false;
  /** When the last change was reported, by `Date.now()`. */
  lastEventAt = 0;
  /** Each watched folder, with its identity when the watch began. */
  private readonly folders = new Map<string, string | undefined>();
  private readonly watches = new Map<string, FSWatcher>();
  private changed = new Set<string>();
  private events = 0;

  constructor(
    private readonly root: string,
    private readonly onChange: () => void,
    private readonly recursive = process.platform === "darwin",
  ) {}

  /** Starts watching a folder. Add the root first. */
  add(folder: string): void {
    this.folders.set(folder, identityOf(this.root + folder));
    const watched = this.recursive ? "/" : folder;
    if (this.hasFailed || this.watches.has(watched)) return;
    try {
      const options = { persistent: false, recursive: this.recursive };
      const watcher = watch(this.root + watched, options, (_event, name) => this.onEvent(watched, name));
      watcher.on("error", () => {
        this.unwatch(watched);
        this.record(watched);
      });
      this.watches.set(watched, watcher);
    } catch (error) {
      if (codeOf(error) === "ENOENT" || codeOf(error) === "EACCES") return;
      // Some of the folders are of no use without the rest, and the user's editor needs watches too.
      this.close();
      this.hasFailed = true;
    }
  }

  /** Stops watching a folder and those below it. Call it when a folder moves: a watch would follow the old one. */
  drop(folder: string): void {
    for (const path of this.folders.keys()) {
      if (folder !== "/" && path !== folder && !path.startsWith(`${folder}/`)) continue;
      this.folders.delete(path);
      if (!this.recursive) this.unwatch(path);
    }
  }

  has(folder: string): boolean {
    return this.folders.has(folder);
  }

  get hasChanges(): boolean {
    return this.changed.size > 0;
  }

  /** The folders that are new, replaced or gone since they were added. A change in these may have gone unreported. */
  unwatchedFolders(): string[] {
    return [...this.folders].flatMap(([folder, identity]) => {
      // Where a disk keeps no time of birth, a folder cannot be told from one that has taken its inode.
      if (identity !== identityOf(this.root + folder) || identity?.endsWith(":0")) return [folder];
      const subfolders = entriesIn(this.root + folder).filter((entry) => entry.isDirectory() && !isHidden(entry.name));
      return subfolders.map(({ name }) => posix.join(folder, name)).filter((path) => !this.folders.has(path));
    });
  }

  /** The paths that changed since the last call. */
  take(): string[] {
    const paths = this.changed.has("/") ? ["/"] : [...this.changed];
    this.changed = new Set();
    this.events = 0;
    return paths;
  }

  close(): void {
    for (const folder of this.watches.keys()) this.unwatch(folder);
    this.folders.clear();
    this.hasFailed = false;
  }

  private unwatch(folder: string): void {
    this.watches.get(folder)?.close();
    this.watches.delete(folder);
  }

  private onEvent(folder: string, name: string | null): void {
    // A `.gitignore` bears on its whole folder.
    const changed = name?.replace(/(?:^|\/)\.gitignore$/, "");
    if (changed?.split("/").some(isHidden)) return;
    this.events++;
    this.record(changed === undefined || this.events >= MAX_EVENTS ? "/" : posix.join(folder, changed));
  }

  private record(path: string): void {
    this.lastEventAt = Date.now();
    this.changed.add(path);
    this.onChange();
  }
}

/** Tells a folder from another that later has its path, and perhaps its inode. Undefined when there is none. */
export function identityOf(folder: string): string | undefined {
  const stat = statOf(folder);
  return stat && `${stat.dev}:${stat.ino}:${stat.birthtimeMs}`;
}
