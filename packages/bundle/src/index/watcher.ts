import { type FSWatcher, watch } from "node:fs";
import { posix } from "node:path";
import { codeOf } from "@librarian/base/errors";
import { isHidden } from "../paths.ts";

/** The system drops events when too many come at once, so after this many everything is looked at again. */
const MAX_EVENTS = 2000;

/**
 * Collects the paths that change. On Linux it watches folder by folder, which keeps `.git` and our own cache out of it.
 * On macOS it has one recursive watch, since each further one would restart the event stream and lose edits.
 */
export class Watcher {
  /** Whether the system has refused a watch. No change is reported from then on, until `close`. */
  hasFailed = false;
  private readonly folders = new Set<string>();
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
    this.folders.add(folder);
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
    for (const path of this.folders) {
      if (folder !== "/" && path !== folder && !path.startsWith(`${folder}/`)) continue;
      this.folders.delete(path);
      if (!this.recursive) this.unwatch(path);
    }
  }

  has(folder: string): boolean {
    return this.folders.has(folder);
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
    const path = posix.join(folder, name ?? "").replace(/\/\.gitignore$/, "") || "/";
    if (path.split("/").some(isHidden)) return;
    this.events++;
    this.record(name && this.events < MAX_EVENTS ? path : "/");
  }

  private record(path: string): void {
    this.changed.add(path);
    this.onChange();
  }
}
