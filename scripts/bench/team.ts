// The cost of a repository's notes, in CPU time: `bun scripts/bench/team.ts [concepts]`.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { KnowledgeBase } from "@librarian/bundle";
import { Checkouts, type CombinedNotes } from "@librarian/bundle/team";
import { search } from "../../packages/memory/src/index.ts";
import { Corpus, markdownOf } from "./corpus.ts";

const SIZE = Number(process.argv[2] ?? 2000);
const OTHER_FILES = 100_000;
const QUERIES = 300;
const ROUNDS = 9;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "librarian-bench-")));
const corpus = new Corpus(SIZE, 1);

function write(path: string, text: string): void {
  mkdirSync(dirname(join(scratch, path)), { recursive: true });
  writeFileSync(join(scratch, path), text);
}

/** Opens a bundle beside a checkout, as a server does. `notes` finds `librarian.toml` anew, as each call does. */
function open(bundle: string, checkout?: string): { notes(): CombinedNotes; close(): Promise<unknown> } {
  const personal = new KnowledgeBase({ root: join(scratch, bundle), watch: true });
  const checkouts = new Checkouts(personal, { home: join(scratch, "home"), env: {}, watch: true });
  const root = checkout && join(scratch, checkout);
  return {
    notes: () => checkouts.notesIn(root ? { root, project: "acme/api", clone: root } : undefined),
    close: () => Promise.all([checkouts.close(), personal.close()]),
  };
}

/** The median CPU time of each piece of work in milliseconds. They take turns, after one round that does not count. */
async function compare(works: (() => Promise<unknown>)[]): Promise<number[]> {
  const times = works.map((): number[] => []);
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [at, work] of works.entries()) {
      const before = process.cpuUsage();
      await work();
      const { user, system } = process.cpuUsage(before);
      if (round > 0) times[at]?.push((user + system) / 1000);
    }
  }
  return times.map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1] as number);
}

try {
  for (let number = 0; number < SIZE; number++) {
    const concept = corpus.concept(number);
    const places = number % 2 ? ["one", "half"] : ["one", "small/memory", "large/memory"];
    for (const place of places) write(place + concept.path, markdownOf(concept));
  }
  for (const checkout of ["small", "large"]) {
    write(`${checkout}/librarian.toml`, 'version = 1\nbundle = "memory"\ndocs = ["docs/**/*.md", "README.md"]\n');
  }
  for (let file = 0; file < OTHER_FILES; file++) write(`large/package-${file % 20}/src-${file % 1000}/${file}.md`, "");

  const questions = Array.from({ length: QUERIES }, (_, serial) => corpus.question(serial));
  const opened = [open("one"), open("half", "small"), open("half", "large")];
  const searches = await compare(
    opened.map(({ notes }) => async () => {
      for (const { text } of questions) await search(notes(), { query: text });
    }),
  );
  const rankings = await compare(
    opened.slice(0, 2).map(({ notes }) => async () => {
      for (const { text } of questions) await notes().search({ text, limit: 8 });
    }),
  );
  await Promise.all(opened.map(({ close }) => close()));
  const starts = await compare(
    ["small", "large"].map((checkout) => async () => {
      const { notes, close } = open("half", checkout);
      await notes().fingerprint();
      await close();
    }),
  );
  const [one, both, large] = searches.map((time) => (time / QUERIES).toFixed(2));
  const [start, largeStart] = starts.map((time) => time.toFixed(1));
  console.log(`A search of ${SIZE} concepts: ${one} ms in one bundle, ${both} ms with half in a checkout.`);
  console.log(
    `Ranking alone, without the reply: ${rankings.map((time) => (time / QUERIES).toFixed(2)).join(" and ")} ms.`,
  );
  console.log(
    `With ${OTHER_FILES} other files in it: ${large} ms, and its sweep takes ${largeStart} ms for ${start} ms.`,
  );
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
