import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { forAtMost, Jobs, within } from "@librarian/base/jobs";
import { clip } from "@librarian/base/text";
import type { Catalog } from "../catalog/catalog.ts";
import { type CapabilityOptions, cacheFolder } from "../options.ts";
import { type Permission, permissionFor } from "./policy.ts";
import type { UpstreamStatus } from "./status.ts";
import { type ProxiedTool, proxiedName, type ToolResult } from "./tools.ts";
import { fingerprintOf, TIMING, type Timing, Upstream } from "./upstream.ts";

interface Declared {
  id: string;
  permission: Permission;
  upstream?: Upstream;
}

/** Serves the tools of the catalog's upstream servers. Each use checks on disk that the upstream is still reviewed. */
export class UpstreamProxy {
  readonly #upstreams = new Map<string, Upstream>();
  readonly #calls: Jobs;
  readonly #listeners = new Set<() => void>();
  readonly #closing = new Set<Promise<void>>();
  #announced: ProxiedTool[] = [];

  constructor(
    private readonly catalog: Catalog,
    private readonly options: CapabilityOptions,
    readonly timing: Timing = TIMING,
  ) {
    this.#calls = new Jobs(timing.callMs);
  }

  /** Calls `listener` whenever the list of tools changes. Returns a function that unsubscribes it. */
  onToolsChanged(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /**
   * The tools known now; old lists are refreshed in the background. Only a server that has never been asked is
   * waited for, briefly, because some clients list tools just once.
   */
  async tools(): Promise<ProxiedTool[]> {
    const { firstListMs, graceMs } = this.timing;
    const checks = this.#declared().flatMap(({ permission, upstream }) =>
      upstream ? [{ upstream, isCommand: permission.transport === "stdio", done: upstream.check() }] : [],
    );
    const anyListed = new Promise<void>((resolve) => {
      for (const { upstream, done } of checks) {
        const resolveIfListed = () => upstream.last?.tools && resolve();
        resolveIfListed();
        void done.then(resolveIfListed);
      }
    });
    const waits = checks
      .filter(({ upstream }) => !upstream.last)
      .map(({ upstream, isCommand, done }) => {
        const left = (upstream.askedAt ?? 0) + firstListMs - performance.now();
        // A command needs time to start, and exits if it is broken. An address that is down may never answer, so it
        // gets only a short grace period once any other upstream has listed its tools.
        if (isCommand) return within(done, forAtMost(left));
        const gracePeriod = anyListed.then(() => within(done, forAtMost(graceMs)));
        return within(Promise.race([done, gracePeriod]), forAtMost(left));
      });
    await Promise.all(waits);
    this.#announce();
    return this.#announced;
  }

  /**
   * Looks for upstreams that were added, reviewed or withdrawn on disk, and tells the listeners. An address that has
   * never given a list is asked again, since a client cannot call a tool that it was not told of.
   */
  follow(): void {
    for (const { permission, upstream } of this.#declared()) {
      if (!upstream?.last || (!upstream.last.tools && permission.transport !== "stdio")) void upstream?.check();
    }
    this.#announce();
  }

  /** Each upstream's state. Those whose last check is old are asked first, side by side, for at most `waitMs`. */
  async status({ waitMs, force = false }: { waitMs?: number; force?: boolean } = {}): Promise<UpstreamStatus[]> {
    const declared = this.#declared();
    const checks = Promise.all(declared.map(({ upstream }) => upstream?.check({ force })));
    await within(checks, forAtMost(waitMs));
    return declared.map(({ id, permission, upstream }): UpstreamStatus => {
      const facts = { id, transport: permission.transport, variables: permission.variables };
      if (permission.state !== "allowed")
        return { ...facts, state: permission.state, reason: permission.reason, cache: "empty", tools: [] };
      if (!upstream?.last) return { ...facts, state: "unchecked", cache: "empty", tools: [] };
      const { failure, tools, checkedAt, latencyMs } = upstream.last;
      const { listed, leftOut } = upstream.listing;
      return {
        ...facts,
        state: failure ? "unavailable" : "available",
        reason: failure,
        cache: !tools ? "empty" : failure || upstream.expired ? "stale" : "fresh",
        tools: listed.map(({ name }) => name),
        leftOut,
        checkedAt: new Date(checkedAt).toISOString(),
        latencyMs,
      };
    });
  }

  /**
   * Calls `<id>__<tool>` or `<id>.<tool>`; undefined when the name is no upstream's. After `waitMs` the call goes on
   * without its caller, and the same call again takes its result.
   */
  async call(
    name: string,
    args: Record<string, unknown>,
    { waitMs, signal }: { waitMs: number; signal?: AbortSignal },
  ): Promise<ToolResult | undefined> {
    const declared = this.#declared();
    const target =
      declared.find((entry) => toolOf(entry, name)) ??
      declared.find(({ id }) => name.startsWith(`${id}__`) || name.startsWith(`${id}.`));
    if (!target) return undefined;
    const { id, permission, upstream } = target;
    if (permission.state !== "allowed")
      throw new UserError(`The upstream ${id} is ${permission.state}. ${permission.reason}`);

    const key = JSON.stringify([name, Object.entries(args).sort()]);
    const result = await this.#calls.join(key, { ...forAtMost(waitMs), signal }, "exclusive", (job) =>
      callTool(target, upstream as Upstream, name, args, job.signal),
    );
    if (result) return result;
    signal?.throwIfAborted();
    const text = `${name} is still running. Repeat this same call to get its result; it will not run twice.`;
    return { content: [{ type: "text", text }] };
  }

  /** Disconnects from every upstream and ends those that Librarian started. */
  async close(): Promise<void> {
    for (const id of [...this.#upstreams.keys()]) this.#retire(id);
    await Promise.all(this.#closing);
  }

  #declared(): Declared[] {
    const { env } = this.options;
    const permissions = new Map(this.catalog.withUpstreams().map((each) => [each.id, permissionFor(each, env)]));
    for (const [id, { fingerprint }] of this.#upstreams) {
      const permission = permissions.get(id);
      if (permission?.state !== "allowed" || fingerprintOf(permission.connection) !== fingerprint) this.#retire(id);
    }
    return [...permissions].map(([id, permission]) => {
      if (permission.state === "allowed" && !this.#upstreams.has(id)) {
        const file = join(cacheFolder(this.options), "upstreams", `${id}.json`);
        this.#upstreams.set(
          id,
          new Upstream({ ...permission, id, env, file, timing: this.timing }, () => this.#announce()),
        );
      }
      return { id, permission, upstream: this.#upstreams.get(id) };
    });
  }

  #announce(): void {
    const tools = [...this.#upstreams]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([, { listing }]) => listing.listed);
    if (Bun.deepEquals(tools, this.#announced)) return;
    this.#announced = tools;
    for (const listener of this.#listeners) listener();
  }

  #retire(id: string): void {
    const closing = (this.#upstreams.get(id) as Upstream).close().finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
    this.#upstreams.delete(id);
  }
}

function toolOf({ id, upstream }: Declared, name: string): string | undefined {
  const spellings = (tool: string) => [proxiedName(id, tool), `${id}__${tool}`, `${id}.${tool}`];
  return upstream?.last?.tools?.find((tool) => spellings(tool.name).includes(name))?.name;
}

async function callTool(
  target: Declared,
  upstream: Upstream,
  name: string,
  args: Record<string, unknown>,
  signal: AbortSignal,
): Promise<ToolResult> {
  if (!toolOf(target, name)) await upstream.check({ force: true });
  const tool = toolOf(target, name);
  if (tool) return upstream.call(tool, args, signal);
  const { failure, tools = [] } = upstream.last ?? {};
  if (failure) throw new UserError(`The upstream ${target.id} is unavailable (${failure}). Try again later.`);
  const names = clip(tools.map((tool) => proxiedName(target.id, tool.name)).join(", "), 2000);
  throw new UserError(`${target.id} has no tool "${clip(name, 200)}". Its tools: ${names}`, "not-found");
}
