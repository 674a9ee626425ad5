import type { WordScores } from "./bm25.ts";
import type { FactorOf } from "./document-factors.ts";
import type { DocumentSlots, SlotTable } from "./slot-table.ts";
import type { Tables } from "./tables.ts";

/** A query of more words than this is not looked for as a phrase: a passage is unlikely to quote it. */
const MAX_WORDS = 12;
/** The best passages are always read. Later ones are read only until one has the phrase, up to the maximum. */
const ALWAYS_READ = 16;
const MAX_READ = 4000;

/**
 * Raises the scores of passages that hold the words of a short query in a row, with any spaces and punctuation between
 * them.
 */
export function boostPhrase(
  text: string,
  { scores, terms, termCounts }: WordScores,
  factorOf: FactorOf,
  { tables, slotTable }: { tables: Tables; slotTable: SlotTable },
): void {
  const words = text.match(/[\p{L}\p{N}\p{M}]{1,80}/gu) ?? [];
  if (terms === 0 || words.length < 2 || words.length > MAX_WORDS) return;
  const candidates: number[] = [];
  for (let slot = termCounts.indexOf(terms); slot >= 0; slot = termCounts.indexOf(terms, slot + 1)) {
    if (factorOf(slotTable.owners[slot] as DocumentSlots) > 0) candidates.push(slot);
  }
  const phrase = new RegExp(words.join("[\\s!-/:-@[-`{-~’]+"), "i");
  // Two words are often in a row by chance, and three seldom are.
  const boost = words.length === 2 ? 1.5 : 2;
  const bestFirst = candidates.sort((a, b) => (scores[b] as number) - (scores[a] as number)).slice(0, MAX_READ);
  let found = false;
  let previous = Infinity;
  for (const [at, slot] of bestFirst.entries()) {
    const score = scores[slot] as number;
    // Stopping among equal scores would make the result depend on the order in which documents were added.
    if (found && at >= ALWAYS_READ && score < previous) return;
    previous = score;
    if (!phrase.test(tables.passage(slotTable.keys[slot] as number).text)) continue;
    scores[slot] = score * boost;
    found = true;
  }
}
