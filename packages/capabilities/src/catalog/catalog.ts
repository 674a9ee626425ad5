import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { namesIn } from "@librarian/base/files";
import { clip } from "@librarian/base/text";
import { type Capability, readCapability } from "./capability.ts";
import { holds, type Slot, slots } from "./folders.ts";
import { capabilityId, LOCAL, slugOf } from "./id.ts";

/** A sweep that took 10 ms stands for half a second, so a large catalog is not swept on every call. */
const SWEEP_LIFE = 50;
const MAX_SWEEP_AGE_MS = 1000;
/** A sweep as quick as this, or one that found a change, is simply done again. */
const CHEAP_SWEEP_MS = 2;

/** The capabilities on disk. Lists are at most a second old; a single capability is always read afresh. */
export class Catalog {
  #known = new Map<string, Capability>();
  #all: Capability[] = [];
  #freshUntil = 0;

  constructor(readonly root: string) {}

  /** Every capability, in id order. `fresh` forces a look at the disk. */
  all({ fresh = false } = {}): Capability[] {
    const start = performance.now();
    if (!fresh && start < this.#freshUntil) return this.#all;
    const [before, byId] = [new Set(this.#all), new Map<string, Capability>()];
    for (const slot of this.#slots()) {
      const id = idOf(slot);
      const capability = byId.has(id) ? undefined : this.#read(slot);
      if (capability) byId.set(id, capability);
    }
    this.#all = [...byId.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
    this.#known = new Map(this.#all.map((capability) => [capability.folder, capability]));
    const took = performance.now() - start;
    const settled = took > CHEAP_SWEEP_MS && this.#all.every((capability) => before.has(capability));
    this.#freshUntil = settled ? start + Math.min(MAX_SWEEP_AGE_MS, took * SWEEP_LIFE) : 0;
    return this.#all;
  }

  /** The capability with this id or `<namespace>/<slug>`, as it is on disk now. */
  find(name: string): Capability | undefined {
    const [first = "", second] = name.trim().split("/");
    const wanted = second === undefined ? first.toLowerCase() : capabilityId(first, second);
    const listed = this.#all.find(({ id }) => id === wanted);
    return (listed && this.#read(listed)) ?? this.all({ fresh: true }).find(({ id }) => id === wanted);
  }

  /** Like `find`, but an unknown id is an error that suggests others. */
  get(name: string): Capability {
    const capability = this.find(name);
    if (capability) return capability;
    const parts = slugOf(name).split("-");
    const likeness = ({ id }: Capability) => parts.filter((part) => part.length > 2 && id.includes(part)).length;
    const near = this.#all.filter(likeness).sort((a, b) => likeness(b) - likeness(a));
    const hint =
      near.length > 0
        ? `Similar ids: ${near
            .slice(0, 5)
            .map(({ id }) => id)
            .join(", ")}.`
        : "List or search the capabilities for its id.";
    throw new UserError(`There is no capability "${clip(name, 200)}". ${hint}`, "not-found");
  }

  /** The capabilities that declare an upstream server, as they are on disk now. It reads no others. */
  withUpstreams(): Capability[] {
    const all = this.#slots();
    const holders = all.filter((slot) => holds(slot.folder, "mcp.json"));
    const ids = new Set(holders.map(idOf));
    const byId = new Map<string, Capability>();
    for (const slot of all.filter((slot) => ids.has(idOf(slot)))) {
      const capability = this.#read(slot);
      if (capability && !byId.has(capability.id)) byId.set(capability.id, capability);
    }
    return [...byId.values()].filter(({ components }) => components.includes("mcp"));
  }

  /** All that is wrong in the catalog's folders, each with its remedy. */
  problems(): string[] {
    const all = this.all({ fresh: true });
    const ids = new Set(all.map(({ id }) => id));
    const problems = all.flatMap(({ id, folder, routing, problems }) => [
      ...problems,
      ...[...(routing?.conflictsWith ?? []), ...(routing?.complements ?? [])]
        .filter((other) => other === id || !ids.has(other))
        .map(
          (other) => `${join(folder, "ROUTING.json")} names ${other === id ? "itself" : `"${other}", an unknown id`}.`,
        ),
    ]);
    for (const slot of this.#slots().filter(({ folder }) => !this.#known.has(folder))) {
      const holder = readCapability(slot) && all.find(({ id }) => id === idOf(slot));
      if (holder)
        problems.push(`${slot.folder} is hidden: ${holder.folder} has the same id, ${holder.id}. Rename one.`);
      else problems.push(`${slot.folder} is not a capability: ${whyNot(slot)}.`);
    }
    const top = join(this.root, "capabilities");
    for (const name of namesIn(top).filter((name) => existsSync(join(top, name, "SKILL.md")))) {
      problems.push(`${join(top, name)} lacks a namespace. Move it into ${LOCAL}/.`);
    }
    return problems;
  }

  /** Where two folders give one id, the user's own wins. */
  #slots(): Slot[] {
    return [...slots(this.root)].sort((a, b) => Number(b.namespace === LOCAL) - Number(a.namespace === LOCAL));
  }

  #read({ namespace, slug, folder }: Slot): Capability | undefined {
    const known = this.#known.get(folder);
    const capability = readCapability({ namespace, slug, folder }, known);
    if (capability !== known) this.#freshUntil = 0;
    if (capability) this.#known.set(folder, capability);
    return capability;
  }
}

function idOf({ namespace, slug }: Slot): string {
  return capabilityId(namespace, slug);
}

function whyNot({ folder }: Slot): string {
  if (existsSync(join(folder, "SOURCE.json"))) return "its upstream/ is missing. Run `librarian sources sync --apply`";
  return "it has no SKILL.md or mcp.json, spelt so";
}
