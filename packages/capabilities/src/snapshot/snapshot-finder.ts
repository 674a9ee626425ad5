import { FixedIndex, type WordIndex } from "@librarian/search/fixed";
import { idNamed, unknownCapability } from "../catalog/id.ts";
import type { ServedCapability, ServedCatalog } from "../catalog/served.ts";
import { Finder } from "../finding/finder.ts";
import { SNAPSHOT_VERSION, type Snapshot, toServed } from "./format.ts";

/** Reads and searches a snapshot. It uses no file system and nothing of Bun's. */
export class SnapshotFinder extends Finder {
  readonly catalog: ServedCatalog;
  readonly #index: FixedIndex;

  /** `json` is a `Snapshot`. One of another version is refused. */
  constructor(json: string) {
    super();
    const { version, capabilities, index }: Snapshot = JSON.parse(json);
    if (version !== SNAPSHOT_VERSION) {
      throw new Error(
        `The snapshot has version ${version}, not ${SNAPSHOT_VERSION}. Run \`librarian snapshot\` again.`,
      );
    }
    this.catalog = catalogOf(capabilities.map(toServed));
    this.#index = new FixedIndex(index);
  }

  protected withIndex<T>(read: (index: WordIndex, all: ServedCapability[]) => Promise<T>): Promise<T> {
    return read(this.#index, this.catalog.allForAgents());
  }
}

function catalogOf(all: ServedCapability[]): ServedCatalog {
  const byId = new Map(all.map((capability) => [capability.id, capability]));
  const find: ServedCatalog["find"] = (name) => byId.get(idNamed(name));
  return {
    find,
    allForAgents: () => all,
    getForAgent(name) {
      const capability = find(name);
      if (!capability) throw unknownCapability(name, all);
      return capability;
    },
  };
}
