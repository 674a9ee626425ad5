import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { namesIn } from "@librarian/base/files";
import { type Capability, readCapability } from "./capability.ts";
import { type CapabilityFolder, capabilityFolders, hasFile } from "./folders.ts";
import { capabilityId, idNamed, LOCAL, unknownCapability } from "./id.ts";
import type { ServedCatalog } from "./served.ts";

/** A list is reused for this many times as long as it took to read, so a large catalog is not read on every call. */
const REUSE_FACTOR = 50;
const MAX_REUSE_MS = 1000;
/** A list that was read this quickly, or that had changed, is not reused. */
const QUICK_READ_MS = 2;

/** The capabilities on disk. Lists are at most a second old; a single capability is always read afresh. */
export class Catalog implements ServedCatalog {
  #known = new Map<string, Capability>();
  #all: Capability[] = [];
  #freshUntil = 0;

  constructor(readonly root: string) {}

  /** Every capability, in id order. `fresh` forces a look at the disk. */
  all({ fresh = false } = {}): Capability[] {
    const start = performance.now();
    if (!fresh && start < this.#freshUntil) return this.#all;
    const before = new Set(this.#all);
    const byId = new Map<string, Capability>();
    for (const place of this.#folders()) {
      const id = idOf(place);
      const capability = byId.has(id) ? undefined : this.#read(place);
      if (capability) byId.set(id, capability);
    }
    this.#all = [...byId.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
    this.#known = new Map(this.#all.map((capability) => [capability.folder, capability]));
    const took = performance.now() - start;
    const settled = took > QUICK_READ_MS && this.#all.every((capability) => before.has(capability));
    this.#freshUntil = settled ? start + Math.min(MAX_REUSE_MS, took * REUSE_FACTOR) : 0;
    return this.#all;
  }

  /** The capability with this id or `<namespace>/<slug>`, as it is on disk now. */
  find(name: string): Capability | undefined {
    const wanted = idNamed(name);
    const listed = this.#all.find(({ id }) => id === wanted);
    return (listed && this.#read(listed)) ?? this.all({ fresh: true }).find(({ id }) => id === wanted);
  }

  /** Like `find`, but an unknown id is an error that suggests others. */
  get(name: string): Capability {
    const capability = this.find(name);
    if (capability) return capability;
    throw unknownCapability(name, this.#all);
  }

  /** Like `all`, without the skills that only a person may ask for. */
  allForAgents(options?: { fresh?: boolean }): Capability[] {
    return this.all(options).filter(({ personOnly }) => !personOnly);
  }

  /** Like `get`, but a skill that only a person may ask for is an error. */
  getForAgent(name: string): Capability {
    const capability = this.get(name);
    if (!capability.personOnly) return capability;
    throw new UserError(
      `${capability.id} has disable-model-invocation, so only the user can start it: in their own client, or by giving you its text.`,
    );
  }

  /** The capabilities that declare an upstream server, as they are on disk now. It reads no others. */
  withUpstreams(): Capability[] {
    const all = this.#folders();
    const declaring = all.filter((place) => hasFile(place.folder, "mcp.json"));
    const ids = new Set(declaring.map(idOf));
    const byId = new Map<string, Capability>();
    for (const place of all.filter((place) => ids.has(idOf(place)))) {
      const capability = this.#read(place);
      if (capability && !byId.has(capability.id)) byId.set(capability.id, capability);
    }
    return [...byId.values()].filter(({ components }) => components.includes("mcp"));
  }

  /** All that is wrong in the catalog's folders, each with its remedy. */
  problems(): string[] {
    const all = this.all({ fresh: true });
    const ids = new Set(all.map(({ id }) => id));
    const problems = all.flatMap((capability) => [...capability.problems, ...routingProblems(capability, ids)]);
    for (const place of this.#folders().filter(({ folder }) => !this.#known.has(folder))) {
      const owner = readCapability(place) && all.find(({ id }) => id === idOf(place));
      if (owner) problems.push(`${place.folder} is hidden: ${owner.folder} has the same id, ${owner.id}. Rename one.`);
      else problems.push(`${place.folder} is not a capability: ${whyNotACapability(place)}.`);
    }
    const top = join(this.root, "capabilities");
    for (const name of namesIn(top).filter((name) => existsSync(join(top, name, "SKILL.md")))) {
      problems.push(`${join(top, name)} lacks a namespace. Move it into ${LOCAL}/.`);
    }
    return problems;
  }

  /** Where two folders give one id, the user's own wins. */
  #folders(): CapabilityFolder[] {
    return [...capabilityFolders(this.root)].sort(
      (a, b) => Number(b.namespace === LOCAL) - Number(a.namespace === LOCAL),
    );
  }

  #read({ namespace, slug, folder }: CapabilityFolder): Capability | undefined {
    const known = this.#known.get(folder);
    const capability = readCapability({ namespace, slug, folder }, known);
    if (capability !== known) this.#freshUntil = 0;
    if (capability) this.#known.set(folder, capability);
    return capability;
  }
}

function routingProblems({ id, folder, routing }: Capability, knownIds: Set<string>): string[] {
  const file = join(folder, "ROUTING.json");
  const named = [...(routing?.conflictsWith ?? []), ...(routing?.complements ?? [])];
  return named.flatMap((other) => {
    if (other === id) return `${file} names itself.`;
    return knownIds.has(other) ? [] : `${file} names "${other}", an unknown id.`;
  });
}

function idOf({ namespace, slug }: CapabilityFolder): string {
  return capabilityId(namespace, slug);
}

function whyNotACapability({ folder }: CapabilityFolder): string {
  if (existsSync(join(folder, "SOURCE.json"))) return "its upstream/ is missing. Run `librarian sources sync --apply`";
  return "it has no SKILL.md or mcp.json, spelt so";
}
