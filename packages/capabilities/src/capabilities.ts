import type { WordIndex } from "@librarian/search/fixed";
import { Catalog } from "./catalog/catalog.ts";
import type { ServedCapability } from "./catalog/served.ts";
import { CatalogIndex } from "./finding/catalog-index.ts";
import { Finder } from "./finding/finder.ts";
import type { CapabilityOptions } from "./options.ts";
import { FolderFollower } from "./sources/follow.ts";
import { UpstreamProxy } from "./upstreams/proxy.ts";

/** The capabilities feature: a catalog, with its search index and its upstream connections. Keep one for a process. */
export class Capabilities extends Finder {
  readonly catalog: Catalog;
  readonly upstreams: UpstreamProxy;
  readonly folders: FolderFollower;
  readonly #index: CatalogIndex;

  constructor(readonly options: CapabilityOptions) {
    super();
    this.catalog = new Catalog(options.root);
    this.upstreams = new UpstreamProxy(this.catalog, options);
    this.folders = new FolderFollower(options, this.catalog);
    this.#index = new CatalogIndex(options);
  }

  protected withIndex<T>(
    read: (index: WordIndex, all: ServedCapability[]) => Promise<T>,
    options?: { fresh?: boolean },
  ): Promise<T> {
    const all = this.catalog.allForAgents(options);
    return this.#index.use(all, (index) => read(index, all));
  }

  async close(): Promise<void> {
    this.#index.close();
    await this.upstreams.close();
  }
}
