import { forAtMost, within } from "@librarian/base/jobs";
import type { Catalog } from "../catalog/catalog.ts";
import type { CapabilityOptions } from "../options.ts";
import { openSource } from "./fetching/open.ts";
import { lastChecks } from "./health.ts";
import { readSources } from "./source.ts";
import { syncSources } from "./syncing/sync.ts";

/** A look is trusted for this many times as long as it took, so that large folders are not listed on every call. */
const REUSE_FACTOR = 20;
const MAX_REUSE_MS = 10_000;
/** Another process's sync may hold the lock for minutes. */
const MAX_WAIT_MS = 3_000;

/** Syncs a folder source when its files change, once a person has imported from it. */
export class FolderFollower {
  #looking?: Promise<void>;
  #freshUntil = 0;

  constructor(
    private readonly options: CapabilityOptions,
    private readonly catalog: Catalog,
  ) {}

  /** Takes the changes of `auto` sources, and records those of the others as waiting. It never rejects. */
  async follow(): Promise<void> {
    const start = performance.now();
    if (start < this.#freshUntil) return;
    this.#looking ??= this.#syncChanged()
      // A catalog that cannot be written is still served. `sources sync` says what is wrong.
      .catch(() => {})
      .finally(() => {
        this.#looking = undefined;
        this.#freshUntil = start + Math.min((performance.now() - start) * REUSE_FACTOR, MAX_REUSE_MS);
      });
    await within(this.#looking, forAtMost(MAX_WAIT_MS));
  }

  async #syncChanged(): Promise<void> {
    const { sources } = readSources(this.options.root);
    for (const source of sources.filter(({ type }) => type === "folder")) {
      const last = lastChecks(this.options).find(({ id }) => id === source.id);
      const { revision } = await openSource(source, sources, this.options);
      const apply = source.update === "auto";
      // A sync that only reported has seen these files, but not taken them.
      const isUntaken = last?.items.some(({ status, detail }) => ["new", "update"].includes(status) && !detail);
      const isDue = revision !== undefined && (revision !== last?.revision || (apply && isUntaken));
      if (!isDue || !this.catalog.all().some(({ provenance }) => provenance?.sourceId === source.id)) continue;
      await syncSources(this.options, { only: [source.id], apply });
      this.catalog.all({ fresh: true });
    }
  }
}
