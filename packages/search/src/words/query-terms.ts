import { joinedPairs, termOf } from "./terms.ts";
import { words } from "./words.ts";

/** Only this many distinct terms of a query are searched; later ones are ignored. */
const MAX_TERMS = 1000;
/** BM25's k3, which limits how much a term gains by being repeated in the query. */
const K3 = 2;
const SHORT_QUERY_TERMS = 16;
const EVERYDAY_WEIGHT = 0.3;
const PAIR_WEIGHT = 0.5;

/** These count only in a query that has no other words. */
const FUNCTION_WORDS = new Set(
  `a about am an and any are as at be been being but by can could d did do does for from had has have he her him his how
  i if in into is it its ll m me my of on or our please re she should so some than that the their them then there these
  they this those to us ve was we were what when where which who whom why will with would you your`.split(/\s+/),
);

/** Common in requests and seldom their subject. They may be rare in a small collection, where they would decide. */
const EVERYDAY_TERMS = new Set(
  `able after again ago all already also always another anyone anything anyway around assist available back because
  before best better both cant come currently didnt different doesnt done dont down during each either else even ever
  every everything explain few find further get give go going good got great hello help here hey hi however im instead
  interested isnt ive just kind know let like likely look lot make many may maybe mention might more most much must need
  never new no not now off ok okay once one only other out over own particular possible provide quite rather really
  regarding related right same say see seem several shall show since someone something sometimes soon sort specific
  still such suggest sure take tell thank thing think though through too try under understand until up use various very
  want way well whether while wish within without wonder wont yes yet`
    .split(/\s+/)
    .map(termOf),
);

/** The terms of a query's words, and how often each occurs. */
export function queryTerms(text: string): Map<string, number> {
  const all = words(text);
  const contentWords = all.filter((word) => !FUNCTION_WORDS.has(word));
  const searched = contentWords.length > 0 ? contentWords : all;
  const counts = new Map<string, number>();
  for (const term of searched.map(termOf)) {
    if (counts.size < MAX_TERMS || counts.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return counts;
}

/** All that a query is searched by, with how much each term counts. An ordinary word that occurs once counts 1. */
export function weightedTerms(text: string): Map<string, number> {
  const weights = new Map<string, number>();
  for (const [term, repeats] of queryTerms(text)) {
    const repetition = (repeats * (K3 + 1)) / (repeats + K3);
    weights.set(term, EVERYDAY_TERMS.has(term) ? repetition * EVERYDAY_WEIGHT : repetition);
  }
  for (const pair of joinedPairs(text)) {
    if (weights.size < MAX_TERMS) weights.set(termOf(pair), PAIR_WEIGHT);
  }
  return weights;
}

/** 1 for a query of the usual length, falling towards 0 for one that is a whole task or a pasted text. */
export function brevity(termCount: number): number {
  return Math.min(1, SHORT_QUERY_TERMS / termCount);
}
