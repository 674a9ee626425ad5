import type { CapabilityOptions } from "../../options.ts";
import type { Source } from "../source.ts";
import type { IdOwner } from "./compare.ts";
import type { Incoming } from "./incoming.ts";

/** The state that all sources share during one sync. */
export interface SyncRun {
  options: CapabilityOptions;
  apply: boolean;
  targets: string[];
  declared: Source[];
  /** The ids of all source files, the broken ones too. */
  sourceIds: string[];
  /** The ids in use. A new import is added as it is found, so that two sources cannot take the same id. */
  owners: IdOwner[];
  /** The targets that have named something so far. */
  matched: Set<string>;
  onCompared?: (id: string, folder: string, incoming: Incoming) => void;
}

type Names = Pick<IdOwner, "id" | "namespace" | "slug">;

/** Whether a target is a capability's id or its `<namespace>/<slug>`. */
export function isNameOf(target: string, { id, namespace, slug }: Names): boolean {
  return target === id || target === `${namespace}/${slug}`;
}

/**
 * Records the targets that name this capability as matched, and returns whether it or its source is a target.
 * A target that is also a source's id means the source.
 */
export function matchTargets(source: Source, capability: Names, run: SyncRun): boolean {
  const own = run.targets.filter((target) => !run.sourceIds.includes(target) && isNameOf(target, capability));
  for (const target of own) run.matched.add(target);
  return own.length > 0 || run.targets.includes(source.id);
}
