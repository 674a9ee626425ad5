import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@librarian/base/errors";
import type { Corpus } from "./corpus.ts";
import { figureOf, sample, timed } from "./figure.ts";
import { run } from "./install.ts";
import { Session } from "./session.ts";
import type { Figure, Prepared, Result, Row, System } from "./types.ts";

const STARTS = 9;
const SEARCH_ROUNDS = 5;
/** A slow server gets no more rounds of a row once they add up to this. */
const ROUNDS_MS = 10_000;
const WARM_UPS = 3;
const SEARCHES = 100;
const CALLS = 30;

export interface Plan {
  rows: Set<Row>;
  /** The most that a peer may take for its first index, or for any one call, in ms. */
  cap: number;
}

/** A system with its copy of the corpus. */
export interface Entrant extends Prepared {
  result: Result;
  cap: number;
}

interface SearchRound {
  search: Figure;
  /** The share of the searches that found their concept. */
  found: number;
  megabytes: number;
  /** How long the whole round took. */
  ms: number;
}

/** Measures the systems side by side on one corpus. Only one of them runs at any moment. */
export async function measure(systems: System[], corpus: Corpus, folder: string, plan: Plan): Promise<Entrant[]> {
  const entrants = systems.map((system): Entrant => {
    const home = join(folder, system.name);
    mkdirSync(home, { recursive: true });
    const result = { system: system.name, size: corpus.size, figures: {} };
    return { ...system.prepare(home, corpus), result, cap: system.name === "librarian" ? 20 * plan.cap : plan.cap };
  });
  // Otherwise the first system to call fsync pays for writing out everybody's corpus.
  await run(["sync"]);

  await each(entrants, "first index", (entrant) => firstIndex(entrant, corpus));
  if (plan.rows.has("start")) await starts(entrants);
  if (plan.rows.has("hook")) await each(entrants, "hook", (entrant) => hooks(entrant, corpus));
  if (plan.rows.has("search") || plan.rows.has("memory")) await searches(entrants, corpus);
  await each(entrants, "calls", (entrant) => calls(entrant, corpus, plan.rows));
  return entrants;
}

/** Runs a step for each entrant that is still in. One that fails is out, and the table says why. */
async function each(entrants: Entrant[], step: string, work: (entrant: Entrant) => Promise<void>): Promise<void> {
  for (const entrant of entrants.filter(({ result }) => !result.stopped)) {
    await work(entrant).catch((error) => {
      entrant.result.stopped = `${step}: ${messageOf(error)}`;
    });
  }
}

async function firstIndex({ indexer, server, search, result, cap }: Entrant, corpus: Corpus): Promise<void> {
  if (!indexer) return;
  console.error(`  ${result.system}: first index`);
  const start = performance.now();
  if (indexer === "server") {
    await using session = await Session.open(server, cap);
    // The index is whole when the concepts at both ends of the corpus are found.
    for (const { title, name } of [corpus.concept(0), corpus.concept(corpus.size - 1)]) {
      if (!(await session.call(search(title))).includes(name)) throw new Error(`${name} was not found by its title`);
    }
    result.figures.index = figureOf([performance.now() - start]);
  } else {
    await run(indexer.command, { env: indexer.env, cwd: indexer.env.HOME, timeout: cap });
    result.figures.index = figureOf([performance.now() - start]);
  }
}

/**
 * Measures in rounds, and reports each entrant's rounds so far. The systems take turns, so that a busy moment on the
 * machine falls on all alike.
 */
async function inRounds<Round extends { ms: number }>(
  entrants: Entrant[],
  step: string,
  most: number,
  measureRound: (entrant: Entrant) => Promise<Round>,
  report: (result: Result, rounds: Round[]) => void,
): Promise<void> {
  console.error(`  all: ${step}`);
  const rounds = new Map(entrants.map((entrant): [Entrant, Round[]] => [entrant, []]));
  for (let round = 0; round < most; round++) {
    await each(entrants, step, async (entrant) => {
      const done = rounds.get(entrant) ?? [];
      if (done.reduce((sum, { ms }) => sum + ms, 0) > ROUNDS_MS) return;
      done.push(await measureRound(entrant));
      report(entrant.result, done);
    });
  }
}

function starts(entrants: Entrant[]): Promise<void> {
  return inRounds(entrants, "start", STARTS, startRound, ({ figures }, rounds) => {
    figures.start = figureOf(rounds.map(({ ms }) => ms));
  });
}

async function startRound({ server, cap }: Entrant): Promise<{ ms: number }> {
  const [session, ms] = await timed(() => Session.open(server, cap));
  await session[Symbol.asyncDispose]();
  return { ms };
}

/** Each prompt comes in a new conversation, so that its notes are given and logged. */
async function hooks({ hook, result }: Entrant, corpus: Corpus): Promise<void> {
  if (!hook) return;
  console.error(`  ${result.system}: hook`);
  let found = 0;
  const figure = await sample(CALLS, async (serial) => {
    const { text, name } = corpus.question(serial);
    const event = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: String(serial), prompt: text });
    const [answer, ms] = await timed(async () => {
      const child = Bun.spawn(hook.command, { env: hook.env, cwd: hook.env.HOME, stdin: new Blob([event]) });
      const [stdout] = await Promise.all([new Response(child.stdout).text(), child.exited]);
      return stdout;
    });
    if (answer.includes(name)) found++;
    return ms;
  });
  if (found === 0) throw new Error("no hook gave its concept");
  result.figures.hook = figure;
}

/** Each round has a new process. The round with the middle median is reported. */
function searches(entrants: Entrant[], corpus: Corpus): Promise<void> {
  const measureRound = (entrant: Entrant): Promise<SearchRound> => searchRound(entrant, corpus);
  return inRounds(entrants, "search", SEARCH_ROUNDS, measureRound, (result, rounds) => {
    const byMedian = rounds.toSorted((a, b) => a.search.median - b.search.median);
    const { search, found } = byMedian[rounds.length >> 1] as SearchRound;
    result.found = found;
    result.figures.search = search;
    result.figures.memory = figureOf(rounds.map(({ megabytes }) => megabytes));
  });
}

async function searchRound(entrant: Entrant, corpus: Corpus): Promise<SearchRound> {
  const start = performance.now();
  await using session = await warmSession(entrant, corpus);
  let hits = 0;
  const search = await sample(SEARCHES, async (serial) => {
    const { text, name } = corpus.question(serial);
    const [answer, ms] = await timed(() => session.call(entrant.search(text)));
    if (answer.includes(name)) hits++;
    return ms;
  });
  if (hits === 0) throw new Error("no search found its concept");
  const megabytes = await session.residentMegabytes();
  return { search, found: hits / search.samples, megabytes, ms: performance.now() - start };
}

/** A new server, after a few searches that are not counted. */
async function warmSession({ server, search, cap }: Entrant, corpus: Corpus): Promise<Session> {
  const session = await Session.open(server, cap);
  try {
    for (let serial = 1; serial <= WARM_UPS; serial++) await session.call(search(corpus.question(-serial).text));
    return session;
  } catch (error) {
    await session[Symbol.asyncDispose]();
    throw error;
  }
}

async function calls(entrant: Entrant, corpus: Corpus, rows: Set<Row>): Promise<void> {
  const { add, status, result } = entrant;
  if (!rows.has("status") && !rows.has("add")) return;
  console.error(`  ${result.system}: calls`);
  const { figures } = result;
  await using session = await warmSession(entrant, corpus);
  if (status && rows.has("status")) {
    await session.call(status);
    figures.status = await sample(CALLS, async () => (await timed(() => session.call(status)))[1]);
  }
  if (add && rows.has("add")) {
    const adding = async (serial: number): Promise<number> => {
      const call = add(corpus.concept(corpus.size + serial));
      return (await timed(() => session.call(call)))[1];
    };
    await adding(CALLS);
    figures.add = await sample(CALLS, adding);
  }
}
