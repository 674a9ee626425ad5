import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Corpus } from "./corpus.ts";
import { figureOf, sample, timed } from "./figure.ts";
import { repoRoot, run } from "./install.ts";
import type { Entrant } from "./measure.ts";
import { Session } from "./session.ts";
import { ANSWER, setStage } from "./stage.ts";
import type { DeepResult, Figure } from "./types.ts";

const ROUNDS = 5;
const CACHED_CALLS = 30;
/** A worker takes up to a second to exit after its answer. The next measurement must not share the cores with it. */
const SETTLE_MS = 1200;

/** Installs the pinned harnesses, notes their versions in `setting`, and returns those that this machine can have. */
export async function installHarnesses(names: string[], setting: string[]): Promise<string[]> {
  const installed: string[] = [];
  for (const name of names) {
    const stamp = join(repoRoot, ".tools", name, "installed");
    await run([join(repoRoot, "scripts/test-tools", `${name}.sh`)]);
    if (existsSync(stamp)) installed.push(name);
    setting.push(
      existsSync(stamp)
        ? `${name} ${readFileSync(stamp, "utf8").split(/\s/)[0]}`
        : `${name} is left out: it could not be installed`,
    );
  }
  return installed;
}

/** The same question again, after a worker has answered it once. */
export async function measureCached(entrant: Entrant, corpus: Corpus, backend: string): Promise<Figure> {
  console.error("  librarian: cached answer");
  using stage = await setStage(entrant, backend);
  await using session = await Session.open(stage.server({ waitingWorker: false }), entrant.cap);
  const question = corpus.question(0).text;
  await ask(session, question);
  await Bun.sleep(SETTLE_MS);
  const requests = stage.model.requests.length;
  const figure = await sample(CACHED_CALLS, () => ask(session, question));
  if (stage.model.requests.length > requests) throw new Error("a repeated question went to the model");
  return figure;
}

/** New questions to an instant model, taking turns with the same harness started and prompted with no Librarian. */
export async function measureDeep(entrant: Entrant, corpus: Corpus, backend: string): Promise<DeepResult> {
  console.error(`  librarian: deep query on ${backend}`);
  using stage = await setStage(entrant, backend);
  let serial = 1000;
  const deepQuery = async (session: Session): Promise<number> => {
    const requests = stage.model.requests.length;
    const ms = await ask(session, corpus.question(serial++).text);
    if (stage.model.requests.length === requests) throw new Error("a new question did not reach the model");
    await Bun.sleep(SETTLE_MS);
    return ms;
  };
  const times = { bare: [] as number[], cold: [] as number[], waiting: [] as number[] };
  {
    await using session = await Session.open(stage.server({ waitingWorker: false }), entrant.cap);
    for (let round = 0; round <= ROUNDS; round++) {
      times.bare.push(await stage.bareTurn());
      times.cold.push(await deepQuery(session));
    }
  }
  await using session = await Session.open(stage.server({ waitingWorker: true }), entrant.cap);
  for (let round = 0; round <= ROUNDS; round++) {
    times.waiting.push(await deepQuery(session));
    // The time in which a person reads the answer, and the next worker starts.
    if (round < ROUNDS) await Bun.sleep(1.25 * figureOf(times.bare).median);
  }
  // The first round fills the harness's caches, and finds no worker waiting.
  const [bare, cold, waiting] = [times.bare, times.cold, times.waiting].map((all) => figureOf(all.slice(1))) as [
    Figure,
    Figure,
    Figure,
  ];
  return { harness: backend, size: corpus.size, bare, cold, waiting };
}

async function ask(session: Session, question: string): Promise<number> {
  const [answer, ms] = await timed(() => session.call(["memory_query", { question }]));
  if (!answer.includes(ANSWER))
    throw new Error(`memory_query did not give the model's answer: ${answer.slice(0, 300)}`);
  return ms;
}
