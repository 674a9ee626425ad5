import { Catalog } from "./catalog/catalog.ts";
import { CatalogIndex } from "./finding/catalog-index.ts";
import { type Resolution, type ResolveRequest, resolve } from "./finding/resolve.ts";
import { describeRanking, rank } from "./finding/search.ts";
import type { CapabilityOptions } from "./options.ts";
import { UpstreamProxy } from "./upstreams/proxy.ts";

/** The capabilities feature: a catalog, with its search index and its upstream connections. Keep one for a process. */
export class Capabilities {
  readonly catalog: Catalog;
  readonly upstreams: UpstreamProxy;
  readonly #index: CatalogIndex;

  constructor(readonly options: CapabilityOptions) {
    this.catalog = new Catalog(options.root);
    this.upstreams = new UpstreamProxy(this.catalog, options);
    this.#index = new CatalogIndex(options);
  }

  /** Numbered hits: the best file of each capability, or with `capabilityId` the files of that one. */
  async search(request: {
    query: string;
    limit?: number;
    capabilityId?: string;
    diagnostic?: boolean;
  }): Promise<string> {
    const { query, limit, capabilityId, diagnostic } = request;
    const within = capabilityId ? this.catalog.getForAgent(capabilityId) : undefined;
    const all = this.catalog.allForAgents();
    const search = { query, limit, within };
    const ranking = await this.#index.use(all, (index) => rank(index, all, search));
    return describeRanking(ranking, search, diagnostic);
  }

  /** What to load for a task. */
  resolve(request: ResolveRequest): Promise<Resolution> {
    // The result includes review states, so the catalog is read afresh.
    const all = this.catalog.allForAgents({ fresh: true });
    return this.#index.use(all, (index) => resolve(index, all, request));
  }

  async close(): Promise<void> {
    this.#index.close();
    await this.upstreams.close();
  }
}
