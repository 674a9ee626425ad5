import type { WordIndex } from "@librarian/search/fixed";
import type { ServedCapability, ServedCatalog } from "../catalog/served.ts";
import { type Resolution, type ResolveRequest, resolve } from "./resolve.ts";
import { describeRanking, rank } from "./search.ts";

/** Searches a catalog and routes tasks to it, wherever the catalog and its index are kept. */
export abstract class Finder {
  abstract readonly catalog: ServedCatalog;

  /** Runs `read` on all that agents are offered, and on an index that holds exactly that. */
  protected abstract withIndex<T>(
    read: (index: WordIndex, all: ServedCapability[]) => Promise<T>,
    options?: { fresh?: boolean },
  ): Promise<T>;

  /** Numbered hits: the best file of each capability, or with `capabilityId` the files of that one. */
  async search(request: {
    query: string;
    limit?: number;
    capabilityId?: string;
    diagnostic?: boolean;
  }): Promise<string> {
    const { query, limit, capabilityId, diagnostic } = request;
    const within = capabilityId ? this.catalog.getForAgent(capabilityId) : undefined;
    const search = { query, limit, within };
    const ranking = await this.withIndex((index, all) => rank(index, all, search));
    return describeRanking(ranking, search, diagnostic);
  }

  /** The hits of `search` as data, as many as it can give. */
  async hits(query: string): Promise<{ id: string; path: string; heading: string }[]> {
    const { matches } = await this.withIndex((index, all) => rank(index, all, { query, limit: Infinity }));
    return matches.map(({ capability, path, heading }) => ({ id: capability.id, path, heading }));
  }

  /** What to load for a task. */
  resolve(request: ResolveRequest): Promise<Resolution> {
    // The result includes review states, so the catalog is read afresh.
    return this.withIndex((index, all) => resolve(index, all, request), { fresh: true });
  }
}
