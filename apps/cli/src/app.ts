import { existsSync, statSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { privateRoot } from "@librarian/base/private-files";
import type { KnowledgeBase } from "@librarian/bundle";
import type { Backend, Harness } from "@librarian/harness";
import { installedBackends, isAutomatic } from "@librarian/harness/backends";
import { insideWorker } from "@librarian/harness/locate";
import type { Memory } from "@librarian/memory";
import { checkoutAt } from "@librarian/memory/project";
import { version } from "../../../package.json";
import { meaningOf } from "./meaning.ts";
import { findInstallation, type Installation } from "./programs.ts";
import type { Settings } from "./settings.ts";

/** A part of the object graph. It is built at first use, once for each app, and closed with it. */
export type Service<T> = (app: App) => Promise<T>;

/** The object graph of one process. Nothing heavy is loaded until it is asked for. */
export class App {
  readonly version: string = version;
  readonly actor = `librarian/${version}`;
  readonly installation: Installation;
  /** Where the catalog's caches and the health of its sources go, if not in Librarian's home. */
  catalogState?: string;
  private readonly services = new Map<Service<unknown>, Promise<unknown>>();
  private readonly opened: unknown[] = [];

  /** A `resident` process serves many calls: it watches the bundle and lets work go on after a reply. */
  constructor(
    readonly settings: Settings,
    readonly cwd: string,
    readonly resident: boolean,
  ) {
    this.installation = findInstallation(settings.BUN_COMMAND);
  }

  /** The folder that the user works in. Claude Code names it; other clients start us in it. */
  get projectFolder(): string {
    return this.settings.env.CLAUDE_PROJECT_DIR ?? this.cwd;
  }

  /** The one instance of a service. One that failed to open is tried again by the next call. */
  get<T>(service: Service<T>): Promise<T> {
    if (!this.services.has(service)) {
      const opening = service(this);
      this.services.set(service, opening);
      opening.then(
        (instance) => this.opened.push(instance),
        () => this.services.delete(service),
      );
    }
    return this.services.get(service) as Promise<T>;
  }

  kb(): Promise<KnowledgeBase> {
    return this.get(openBundle);
  }

  memory(): Promise<Memory> {
    return this.get(openMemory);
  }

  /** The harness that runs workers: the one that is set, else the first installed one that may be used unasked. */
  backend(): Backend | undefined {
    const backend = this.settings.LIBRARIAN_AGENT_BACKEND ?? installedBackends(this.settings).find(isAutomatic);
    return backend === "none" ? undefined : backend;
  }

  /** Closes each service that has a `close`, the last opened first. */
  async close(): Promise<void> {
    await Promise.allSettled(this.services.values());
    for (const service of this.opened.splice(0).reverse()) {
      await (service as { close?(): unknown } | undefined)?.close?.();
    }
  }
}

async function openBundle(app: App): Promise<KnowledgeBase> {
  const { BUNDLE_ROOT: root, GIT_AUTOCOMMIT: autocommit, LIBRARIAN_EXCLUDE: exclude, env } = app.settings;
  if (existsSync(root) && !statSync(root).isDirectory()) {
    throw new UserError(`The bundle ${root} is a file. Set BUNDLE_ROOT or --bundle to a folder.`);
  }
  if (existsSync(app.settings.LIBRARIAN_HOME)) privateRoot(app.settings.LIBRARIAN_HOME);
  const [{ KnowledgeBase }, meaning] = await Promise.all([import("@librarian/bundle"), app.get(meaningOf)]);
  const waitMs = app.resident ? Math.min(app.settings.LIBRARIAN_WAIT / 2, 3000) : undefined;
  const readAhead = app.installation.file("read-ahead");
  return new KnowledgeBase({
    root,
    home: app.settings.LIBRARIAN_HOME,
    exclude,
    checkout: checkoutAt(app.projectFolder, app.settings.HOME),
    watch: app.resident,
    git: { autocommit, env, waitMs, home: app.settings.LIBRARIAN_HOME, attended: !app.resident },
    meaning,
    readAhead,
  });
}

async function openMemory(app: App): Promise<Memory> {
  const { settings, resident, actor } = app;
  const [{ openMemory }, kb, harness] = await Promise.all([import("@librarian/memory"), app.kb(), openHarness(app)]);
  return openMemory({
    kb,
    harness,
    actor,
    resident,
    cacheMs: settings.QUERY_CACHE ? settings.QUERY_CACHE_TTL : 0,
    hotMs: settings.HOT_MEMORY ? settings.HOT_MEMORY_TTL : 0,
    home: settings.LIBRARIAN_HOME,
    backgroundTurns: settings.LIBRARIAN_BACKGROUND_TURNS,
    maxWorkers: settings.LIBRARIAN_WORKERS,
    timeoutMs: settings.LIBRARIAN_WORKER_TIMEOUT,
    spareMs: resident ? settings.LIBRARIAN_SPARE_WORKER : 0,
    insideWorker: insideWorker(settings.env),
  });
}

async function openHarness(app: App): Promise<Harness | undefined> {
  const backend = app.backend();
  if (!backend) return undefined;
  const { loadHarness } = await import("@librarian/harness");
  return loadHarness({ ...app.settings, backend, relay: app.installation.program("okf-relay") });
}
