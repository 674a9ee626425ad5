import { messageOf } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { forAtMost, Jobs, within } from "@librarian/base/jobs";
import { plural } from "@librarian/base/text";
import type { Environment } from "@librarian/net/mcp";
import { byteLength, clipBytes, fitItems, paragraphs, RESULT_BYTES, splitBudget } from "../help/budget.ts";
import type { ServerStore } from "../server-store.ts";
import { INDEXED } from "../tools/added-words.ts";
import { planRevision } from "../tools/revision.ts";
import type { ToolList } from "../types.ts";
import { type ClientConfigs, type ConfiguredServer, uniqueName } from "./configured.ts";
import type { ProbeFailures } from "./failures.ts";
import { entryFor } from "./namesakes.ts";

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
  unreadable: ClientConfigs["problems"];
  /** The outcomes and unreadable files as text. */
  text: string;
}

const PARALLEL_STARTS = 6;
/** After this long, a slow server no longer counts towards `PARALLEL_STARTS`, and the next one starts. */
const START_MS = 2_000;
/** How long an outcome waits for the caller who left before it was ready. */
const KEPT_MS = 5 * 60_000;

/** Probes servers in parallel and saves each list as it arrives. */
export class Refresher {
  readonly #jobs = new Jobs(KEPT_MS);
  /** The outcomes so far of each refresh that is running, by its job's key. */
  readonly #progress = new Map<string, Outcome[]>();

  constructor(
    private readonly store: ServerStore,
    private readonly failures: ProbeFailures,
    private readonly options: { timeoutMs: number; environment: Environment },
  ) {}

  /** Returns after `waitMs` at the latest. The probes go on, and the same call again joins them. */
  async refresh(targets: ConfiguredServer[], problems: ClientConfigs["problems"], waitMs?: number): Promise<Refreshed> {
    const key = sha256(JSON.stringify(targets));
    const finished = await this.#jobs.join(key, forAtMost(waitMs), "shared", ({ signal }) =>
      this.#refreshAll(key, targets, signal),
    );
    const soFar = finished ?? this.#progress.get(key) ?? targets.map(stillRunning);
    const outcomes = soFar.toSorted((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
    return { outcomes, unreadable: problems, text: report(outcomes, problems) };
  }

  /** Ends every probe, and waits until its processes have gone. */
  close(): Promise<void> {
    return this.#jobs.cancelAll();
  }

  async #refreshAll(key: string, targets: ConfiguredServer[], signal: AbortSignal): Promise<Outcome[]> {
    const outcomes = targets.map(stillRunning);
    this.#progress.set(key, outcomes);
    const queue = targets.entries();
    const drainQueue = async () => {
      const started: Promise<void>[] = [];
      for (const [at, target] of queue) {
        const finished = this.#refreshOne(target, signal)
          .catch((error): Omit<Outcome, "server"> => ({ state: "failed", detail: messageOf(error) }))
          .then((outcome) => {
            outcomes[at] = { server: target.name, ...outcome };
          });
        started.push(finished);
        await within(finished, forAtMost(START_MS));
      }
      await Promise.all(started);
    };
    await Promise.all(Array.from({ length: PARALLEL_STARTS }, drainQueue));
    this.#progress.delete(key);
    return outcomes;
  }

  async #refreshOne(target: ConfiguredServer, signal: AbortSignal): Promise<Omit<Outcome, "server">> {
    if (target.withheld) return { state: "skipped", detail: target.withheld.why };
    const { probe } = await import("./probe.ts");
    const probed = await probe(target, { ...this.options, signal });
    if (signal.aborted) return { state: "skipped", detail: "Librarian is shutting down." };
    if ("list" in probed) {
      this.failures.clear(uniqueName(target));
      return this.#save(target, probed.list);
    }
    if ("self" in probed) {
      this.failures.markSelf(uniqueName(target));
      return { state: "skipped", detail: "it is Librarian itself." };
    }
    this.failures.record(uniqueName(target), probed.failure, this.store.kb.now());
    const kept = ((await this.store.server(uniqueName(target))) ?? (await this.store.server(target.name)))?.list;
    return {
      state: "failed",
      detail: `${probed.failure}${kept ? ` Its last list of ${plural(kept.tools.length, "tool")} is kept.` : ""}`,
    };
  }

  #save(target: ConfiguredServer, list: ToolList): Promise<Omit<Outcome, "server">> {
    return this.store.kb.locked(async (commit) => {
      const { server, isShared } = await entryFor(this.store, target, list);
      if (isShared) return { state: "unchanged", detail: plural(list.tools.length, "tool") };
      const { edits, report } = planRevision(this.store, server, { ...list, probedIn: target.project });
      if (edits.length === 0) return { state: "unchanged", detail: report };
      const detail = await this.store.save(`${INDEXED} ${server.name}`, edits, report, commit);
      return { state: server.list ? "updated" : "indexed", detail };
    });
  }
}

function stillRunning({ name }: ConfiguredServer): Outcome {
  return { server: name, state: "running", detail: "no answer yet" };
}

function report(outcomes: Outcome[], problems: ClientConfigs["problems"]): string {
  const counts = [...Map.groupBy(outcomes, (outcome) => outcome.state)].map(([state, all]) => `${all.length} ${state}`);
  const lines = outcomes.map(({ server, state, detail }) => `- ${server}: ${state}, ${detail}`);
  const unread = fitItems(
    problems.map(({ file, message }) => `- ${file}: ${clipBytes(message, 300)}`),
    1_500,
    (left) => `(and ${left} more)`,
  );
  const room = RESULT_BYTES - byteLength(unread) - 500;
  const shares = splitBudget(lines.map(byteLength), room - lines.length);
  return paragraphs(
    outcomes.length > 0
      ? `${plural(outcomes.length, "server")}: ${counts.join(", ")}.`
      : "No client's config lists an MCP server. Seed a hosted one with librarian_seed_playbook, or name a file with an mcpServers object in MCP_LIBRARIAN_CONFIG.",
    fitItems(
      lines.map((line, at) => clipBytes(line, Math.max(shares[at] ?? 0, 80))),
      room,
      (left) => `(and ${left} more: see librarian_list)`,
    ),
    unread && `Config files that could not be read:\n${unread}`,
    outcomes.some((outcome) => outcome.state === "running") && "The probes go on. Repeat this call to get the rest.",
  );
}
