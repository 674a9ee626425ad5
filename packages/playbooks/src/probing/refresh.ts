import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import type { Environment } from "@librarian/net/mcp";
import { cut, fit, paragraphs, RESULT_BYTES, share, sizeOf } from "../help/fit.ts";
import { digest } from "../names.ts";
import type { Shelf } from "../shelf.ts";
import { revise } from "../tools/revision.ts";
import type { ToolList } from "../types.ts";
import type { Configs, Configured } from "./configured.ts";
import type { Failures } from "./failures.ts";

const STATES = ["failed", "running", "indexed", "updated", "unchanged", "skipped"] as const;

/** How one server fared in a refresh. */
export interface Outcome {
  server: string;
  state: (typeof STATES)[number];
  detail: string;
}

export interface Refreshed {
  outcomes: Outcome[];
  /** The config files that could not be read. */
  unreadable: Configs["problems"];
  /** The same, to read. */
  text: string;
}

interface Run {
  outcomes: Outcome[];
  done: Promise<unknown>;
  finishedAt?: number;
}

const PARALLEL_STARTS = 6;
/** A server that is silent for this long is waiting rather than computing, and no longer holds up the next. */
const START_MS = 2_000;
/** How long an outcome waits for the caller who left before it was ready. */
const KEPT_MS = 5 * 60_000;

/** Probes servers in parallel and saves each list as it arrives. */
export class Refresher {
  readonly #runs = new Map<string, Run>();
  readonly #working = new Set<Promise<unknown>>();
  readonly #stop = new AbortController();

  constructor(
    private readonly shelf: Shelf,
    private readonly failures: Failures,
    private readonly options: { timeoutMs: number; environment: Environment },
  ) {}

  /** Returns after `waitMs` at the latest. The probes go on, and the same call again joins them. */
  async refresh(targets: Configured[], problems: Configs["problems"], waitMs?: number): Promise<Refreshed> {
    const key = digest(JSON.stringify(targets));
    const earlier = this.#runs.get(key);
    const run = earlier && Date.now() - (earlier.finishedAt ?? Date.now()) < KEPT_MS ? earlier : this.#start(targets);
    this.#runs.set(key, run);
    await Promise.race([run.done, ...(waitMs === undefined ? [] : [sleep(waitMs, undefined, { ref: false })])]);
    if (run.finishedAt) this.#runs.delete(key);
    const outcomes = run.outcomes.toSorted((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
    return { outcomes, unreadable: problems, text: report(outcomes, problems) };
  }

  /** Ends every probe, and waits until its processes have gone. */
  async close(): Promise<void> {
    this.#stop.abort();
    await Promise.all(this.#working);
  }

  #start(targets: Configured[]): Run {
    const outcomes = targets.map(({ name }): Outcome => ({ server: name, state: "running", detail: "no answer yet" }));
    const queue = targets.entries();
    const lane = async () => {
      const started: Promise<void>[] = [];
      for (const [at, target] of queue) {
        const finished = this.#one(target)
          .catch((error): Omit<Outcome, "server"> => ({ state: "failed", detail: messageOf(error) }))
          .then((outcome) => {
            outcomes[at] = { server: target.name, ...outcome };
          });
        started.push(finished);
        await Promise.race([finished, sleep(START_MS, undefined, { ref: false })]);
      }
      await Promise.all(started);
    };
    const done = Promise.all(Array.from({ length: PARALLEL_STARTS }, lane)).then(() => {
      run.finishedAt = Date.now();
      this.#working.delete(done);
    });
    const run: Run = { outcomes, done };
    this.#working.add(done);
    return run;
  }

  async #one(target: Configured): Promise<Omit<Outcome, "server">> {
    if (target.withheld) return { state: "skipped", detail: target.withheld.why };
    const { probe } = await import("./probe.ts");
    const probed = await probe(target, { ...this.options, signal: this.#stop.signal });
    if (this.#stop.signal.aborted) return { state: "skipped", detail: "Librarian is shutting down." };
    if ("list" in probed) {
      this.failures.clear(target.name);
      return this.#save(target.name, probed.list);
    }
    if ("self" in probed) {
      this.failures.markSelf(target.name);
      return { state: "skipped", detail: "it is Librarian itself." };
    }
    this.failures.record(target.name, probed.failure, this.shelf.kb.now());
    const kept = (await this.shelf.server(target.name))?.list;
    return {
      state: "failed",
      detail: `${probed.failure}${kept ? ` Its last list of ${plural(kept.tools.length, "tool")} is kept.` : ""}`,
    };
  }

  #save(name: string, list: ToolList): Promise<Omit<Outcome, "server">> {
    return this.shelf.kb.locked(async (commit) => {
      const server = (await this.shelf.server(name)) ?? { name, notes: [] };
      const { edits, report } = revise(this.shelf, server, list);
      if (edits.length === 0) return { state: "unchanged", detail: report };
      const detail = await this.shelf.save(`Index the tools of ${name}`, edits, report, commit);
      return { state: server.list ? "updated" : "indexed", detail };
    });
  }
}

function report(outcomes: Outcome[], problems: Configs["problems"]): string {
  const counts = [...Map.groupBy(outcomes, (outcome) => outcome.state)].map(([state, all]) => `${all.length} ${state}`);
  const lines = outcomes.map(({ server, state, detail }) => `- ${server}: ${state}, ${detail}`);
  const unread = fit(
    problems.map(({ file, message }) => `- ${file}: ${cut(message, 300)}`),
    1_500,
    (left) => `(and ${left} more)`,
  );
  const room = RESULT_BYTES - sizeOf(unread) - 500;
  const shares = share(lines.map(sizeOf), room - lines.length);
  return paragraphs(
    outcomes.length > 0
      ? `${plural(outcomes.length, "server")}: ${counts.join(", ")}.`
      : "No client's config lists an MCP server. Seed a hosted one with librarian_seed_playbook, or name a file with an mcpServers object in MCP_LIBRARIAN_CONFIG.",
    fit(
      lines.map((line, at) => cut(line, Math.max(shares[at] ?? 0, 80))),
      room,
      (left) => `(and ${left} more: see librarian_list)`,
    ),
    unread && `Config files that could not be read:\n${unread}`,
    outcomes.some((outcome) => outcome.state === "running") && "The probes go on. Repeat this call to get the rest.",
  );
}
