// Measures search's recall on labelled sets, through the public tools and a real MCP client. See docs/search.md.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { measure, type Outcome } from "./measure.ts";
import { readSets } from "./sets.ts";
import { interval } from "./statistics.ts";

const USAGE = "Usage: bun scripts/eval/recall.ts --data <folder> [--k 5] [--words-only | --model <name or folder>]";

type Outcomes = Record<"words" | "meaning", Outcome[]>;
type Figure = "recall" | "evidence";

function printRows(name: string, outcomes: Outcomes, figure: Figure): void {
  const heldOut = (all: Outcome[]): Outcome[] => all.filter(({ isHeldOut }) => isHeldOut);
  printRow(name, outcomes, figure);
  printRow(`${name}, held-out half`, { words: heldOut(outcomes.words), meaning: heldOut(outcomes.meaning) }, figure);
}

function printRow(name: string, outcomes: Outcomes, figure: Figure): void {
  const words = outcomes.words.flatMap((outcome) => outcome[figure] ?? []);
  const meaning = outcomes.meaning.flatMap((outcome) => outcome[figure] ?? []);
  const gain = meaning.map((value, at) => value - (words[at] as number));
  console.log(`| ${[name, words.length, ...[words, meaning, gain].map(interval)].join(" | ")} |`);
}

const folder = mkdtempSync(join(tmpdir(), "librarian-recall-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));
try {
  const { values } = parseArgs({
    options: {
      data: { type: "string" },
      k: { type: "string", default: "5" },
      model: { type: "string" },
      "words-only": { type: "boolean" },
    },
  });
  const k = Number(values.k);
  if (!values.data || !Number.isInteger(k) || k < 1) throw new Error(USAGE);
  const sets = readSets(values.data);
  const meaning = values["words-only"] ? undefined : values.model ? [values.model] : [];

  console.log(`Recall@${k} and evidence shown, in percent, with 95% bootstrap intervals over queries.\n`);
  console.log("| Set | Queries | Words alone | With meaning | Gain |\n|---|---|---|---|---|");
  for (const set of sets) {
    const outcomes = await measure(set, { folder, k, meaning });
    printRows(set.name, outcomes, "recall");
    const sizes = [...outcomes.words, ...outcomes.meaning].flatMap(({ chars }) => chars ?? []);
    if (sizes.length > 0) printRows(`${set.name}, evidence in ${Math.max(...sizes)} characters`, outcomes, "evidence");
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
