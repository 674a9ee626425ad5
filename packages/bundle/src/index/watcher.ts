import { type FSWatcher, watch } from "node:fs";
import { posix } from "node:path";
import { codeOf } from "@librarian/base/errors";
import { isHidden } from "../paths.ts";

/** The system drops events when too many come at once, so after this many everything is looked at again. */
const MAX_EVENTS = 2000;
const POLL_MS = 1000;

/** Collects the paths that change. It watches folder by folder, which keeps `.git` and our own cache out of it. */
export class Watcher {
  private readonly folders = new Map<string, FSWatcher>();
  private changed = new Set<string>();
  private events = 0;
  private poll?: Timer;

  constructor(
    private readonly root: string,
    private readonly onChange: () => void,
  ) {}

  /** Starts watching a folder. Where the system has no watches left, the bundle is polled instead. */
  add(folder: string): void {
    if (this.folders.has(folder)) return;
    try {
      const watcher = watch(this.root + folder, { persistent: false }, (_event, name) => {
        if (name && isHidden(name)) return;
        this.events++;
        this.record(name && this.events < MAX_EVENTS ? posix.join(folder, name) : "/");
      });
      watcher.on("error", () => this.record(folder));
      this.folders.set(folder, watcher);
    } catch (error) {
      if (codeOf(error) === "ENOENT" || codeOf(error) === "EACCES") return;
      this.poll ??= setInterval(() => this.record("/"), POLL_MS).unref();
    }
  }

  /** Stops watching a folder and those below it. Call it when a folder moves: a watch would follow the old one. */
  drop(folder: string): void {
    for (const [path, watcher] of this.folders) {
      if (folder !== "/" && path !== folder && !path.startsWith(`${folder}/`)) continue;
      watcher.close();
      this.folders.delete(path);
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
    clearInterval(this.poll);
    this.poll = undefined;
    this.drop("/");
  }

  private record(path: string): void {
    this.changed.add(path);
    this.onChange();
  }
}
