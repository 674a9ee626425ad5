import { readRecordIfWhole } from "../changes/history.ts";
import type { Action, ChangeHeader } from "../types.ts";

/** One concept's use of a path. Once it is moved or deleted, whatever comes to that path later is its next tenant. */
export interface Tenant {
  path: string;
  /** How many concepts had left the path before. */
  turn: number;
}

/** Tells from history which paths, at which times, were one concept. */
export class Lineage {
  /** By path, the ids of the changes by which a concept left it, oldest first. */
  private readonly departures = new Map<string, string[]>();
  /** Tenants that are one concept: it was moved, or brought back by an undo or a rollback. */
  private readonly links: [Tenant, Tenant][] = [];

  /** `history` is newest first. */
  constructor(root: string, history: ChangeHeader[]) {
    const applications = new Map<string | undefined, string>();
    for (const { id, files, undoes, proposal } of history.toReversed()) {
      const reversed = undoes ?? applications.get(proposal);
      if (proposal) applications.set(proposal, id);
      const pathsWith = (wanted: Action): string[] =>
        files.flatMap(({ path, action }) => (action === wanted ? [path] : []));
      const created = pathsWith("create");
      const departed = new Set(pathsWith("delete"));
      if (reversed) {
        for (const path of created) this.links.push([this.tenantOf(path, reversed), this.tenantOf(path, id)]);
      }
      const mayMove = files.length > Math.max(1, created.length);
      for (const { path, movedFrom } of (mayMove && readRecordIfWhole(root, id)?.edits) || []) {
        if (!movedFrom) continue;
        this.links.push([this.tenantOf(movedFrom, id), this.tenantOf(path, id)]);
        departed.add(movedFrom);
      }
      for (const path of departed) this.departures.set(path, [...(this.departures.get(path) ?? []), id]);
    }
  }

  /** Every tenant that a path has had, oldest first. The last is today's, whether or not there is a file. */
  tenantsOf(path: string): Tenant[] {
    return Array.from({ length: this.tenantOf(path).turn + 1 }, (_, turn) => ({ path, turn }));
  }

  /** The tenant of a path when a change was made, or now. */
  tenantOf(path: string, changeId?: string): Tenant {
    const departures = this.departures.get(path) ?? [];
    return { path, turn: departures.filter((id) => changeId === undefined || id < changeId).length };
  }

  /** The given tenants and all others of the same concepts. */
  follow(start: Tenant[]): Tenant[] {
    const found = [...start];
    for (const tenant of found) {
      const linked = this.links.filter((link) => hasTenant(link, tenant)).flat();
      for (const other of linked) if (!hasTenant(found, other)) found.push(other);
    }
    return found;
  }
}

export function hasTenant(tenants: Tenant[], { path, turn }: Tenant): boolean {
  return tenants.some((tenant) => tenant.path === path && tenant.turn === turn);
}
