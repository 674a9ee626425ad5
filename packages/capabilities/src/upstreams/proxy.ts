import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import type { Catalog } from "../catalog/catalog.ts";
import { type CapabilityOptions, cacheFolder } from "../options.ts";
import { type Verdict, verdictOn } from "./policy.ts";
import type { UpstreamStatus } from "./status.ts";
import { type ProxiedTool, proxiedName, proxiedTool, type ToolResult } from "./tools.ts";
import { fingerprintOf, TIMING, type Timing, Upstream } from "./upstream.ts";

interface Declared {
  id: string;
  verdict: Verdict;
  upstream?: Upstream;
}

/** Serves the tools of the catalog's upstream servers. Review is checked against the disk on every use. */
export class UpstreamProxy {
  readonly #upstreams = new Map<string, Upstream>();
  /** Calls that outlasted their caller's wait, kept until the same call comes again. */
  readonly #late = new Map<string, Promise<ToolResult>>();
  readonly #listeners = new Set<() => void>();
  readonly #closing = new Set<Promise<void>>();
  #announced: ProxiedTool[] = [];

  constructor(
    private readonly catalog: Catalog,
    private readonly options: CapabilityOptions,
    readonly timing: Timing = TIMING,
  ) {}

  /** Calls `listener` whenever the list of tools changes. Returns what stops that. */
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
    const checks = this.#declared().flatMap(({ verdict, upstream }) =>
      upstream ? [{ upstream, isCommand: verdict.transport === "stdio", done: upstream.check() }] : [],
    );
    const anyListed = new Promise<void>((resolve) => {
      for (const { upstream, done } of checks) {
        const look = () => upstream.last?.tools && resolve();
        look();
        void done.then(look);
      }
    });
    const waits = checks
      .filter(({ upstream }) => !upstream.last)
      .map(({ upstream, isCommand, done }) => {
        const left = (upstream.askedAt ?? 0) + firstListMs - performance.now();
        // A command needs time to start, and a dead one exits. A dead address may only stay silent.
        return within(left, isCommand ? done : Promise.race([done, anyListed.then(() => within(graceMs, done))]));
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
    for (const { verdict, upstream } of this.#declared()) {
      if (!upstream?.last || (!upstream.last.tools && verdict.transport !== "stdio")) void upstream?.check();
    }
    this.#announce();
  }

  /** Each upstream's state. Those whose last check is old are asked first, side by side, for at most `waitMs`. */
  async status({ waitMs, force = false }: { waitMs?: number; force?: boolean } = {}): Promise<UpstreamStatus[]> {
    const declared = this.#declared();
    const checks = Promise.all(declared.map(({ upstream }) => upstream?.check({ force })));
    await (waitMs === undefined ? checks : within(waitMs, checks));
    return declared.map(({ id, verdict, upstream }): UpstreamStatus => {
      const facts = { id, transport: verdict.transport, variables: verdict.variables };
      if (verdict.state !== "allowed")
        return { ...facts, state: verdict.state, reason: verdict.reason, cache: "empty", tools: [] };
      if (!upstream?.last) return { ...facts, state: "unchecked", cache: "empty", tools: [] };
      const { failure, tools, checkedAt, latencyMs } = upstream.last;
      return {
        ...facts,
        state: failure ? "unavailable" : "available",
        reason: failure,
        cache: !tools ? "empty" : failure || upstream.expired ? "stale" : "fresh",
        tools: tools?.map(({ name }) => proxiedName(id, name)) ?? [],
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
    const { id, verdict, upstream } = target;
    if (verdict.state !== "allowed") throw new UserError(`The upstream ${id} is ${verdict.state}. ${verdict.reason}`);

    const key = JSON.stringify([name, Object.entries(args).sort()]);
    const cancel = new AbortController();
    const forward = () => cancel.abort();
    const run = this.#late.get(key) ?? start(target, upstream as Upstream, name, args, cancel.signal);
    this.#late.delete(key);
    signal?.addEventListener("abort", forward);
    const result = await within(waitMs, run).finally(() => signal?.removeEventListener("abort", forward));
    if (result) return result;
    this.#late.set(key, run);
    setTimeout(() => this.#late.get(key) === run && this.#late.delete(key), this.timing.callMs).unref();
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
    const verdicts = new Map(this.catalog.withUpstreams().map((each) => [each.id, verdictOn(each, env)]));
    for (const [id, { fingerprint }] of this.#upstreams) {
      const verdict = verdicts.get(id);
      if (verdict?.state !== "allowed" || fingerprintOf(verdict.connection) !== fingerprint) this.#retire(id);
    }
    return [...verdicts].map(([id, verdict]) => {
      if (verdict.state === "allowed" && !this.#upstreams.has(id)) {
        const file = join(cacheFolder(this.options), "upstreams", `${id}.json`);
        this.#upstreams.set(id, new Upstream({ ...verdict, env, file, timing: this.timing }, () => this.#announce()));
      }
      return { id, verdict, upstream: this.#upstreams.get(id) };
    });
  }

  #announce(): void {
    const tools = [...this.#upstreams]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([id, { last }]) => last?.tools?.map((tool) => proxiedTool(id, tool)) ?? []);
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

async function start(
  target: Declared,
  upstream: Upstream,
  name: string,
  args: Record<string, unknown>,
  signal: AbortSignal,
) {
  if (!toolOf(target, name)) await upstream.check({ force: true });
  const tool = toolOf(target, name);
  if (tool) return upstream.call(tool, args, signal);
  const { failure, tools = [] } = upstream.last ?? {};
  if (failure) throw new UserError(`The upstream ${target.id} is unavailable (${failure}). Try again later.`);
  const names = clip(tools.map((tool) => proxiedName(target.id, tool.name)).join(", "), 2000);
  throw new UserError(`${target.id} has no tool "${clip(name, 200)}". Its tools: ${names}`, "not-found");
}

/** The promise's value, or undefined if it takes longer than `ms`. */
async function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  const timer = new AbortController();
  try {
    return await Promise.race([promise, sleep(Math.max(ms, 0), undefined, { signal: timer.signal })]);
  } finally {
    timer.abort();
  }
}
