import { inverseFrequency } from "../bm25.ts";
import type { Hit } from "../types.ts";
import { relatedTerms } from "../words/terms.ts";
import { toPieces } from "./pieces.ts";
import { TermMatcher } from "./term-matcher.ts";

/** What evidence is chosen from: a hit, with its document's title. */
export type Found = Pick<Hit, "score" | "heading" | "context"> & { title: string };

export interface Piece {
  text: string;
  heading: string;
  /** Whether it comes straight after the previous piece of its hit. */
  follows: boolean;
  /** Its claim to be shown. The best piece of the best hit has about 2. */
  value: number;
}

/** A piece of less value is not shown just to fill the room, unless it is the best of its hit. */
export const MIN_VALUE = 0.45;
/** How much the words of a piece count for the pieces around it, by distance. An answer often follows its question. */
const NEIGHBOURS = [
  { distance: -2, share: 0.1 },
  { distance: -1, share: 0.5 },
  { distance: 0, share: 1 },
  { distance: 1, share: 0.15 },
  { distance: 2, share: 0.1 },
];
/** How much the scores of a piece's passage and of its hit count, where its own words count 1. */
const PASSAGE_WEIGHT = 0.7;
const HIT_WEIGHT = 0.5;
/** For a piece such as `port: 8884` or `Ana: …`, whose label the query names. */
const LABEL_BOOST = 1.5;
const LABEL = /^(?:[-*+] )?\**([^:\n]{1,30}):\** /;
/** Passages that are at most this far apart have only white space between them. */
const ADJACENT_CHARS = 4;

type Counted = Piece & { share: number; counts?: number[] };

/** Each hit's pieces in order, valued by how likely they are to hold what the query asks for. */
export function scorePieces(query: string, hits: Found[]): Piece[][] {
  const matcher = new TermMatcher(query, relatedTerms);
  const bestHit = Math.max(...hits.map(({ score }) => score));
  const shareOf = ({ score }: Found): number => (bestHit > 0 ? score / bestHit : 1);
  const byHit = hits.map((hit) => countedPieces(hit, matcher, HIT_WEIGHT * shareOf(hit) >= MIN_VALUE));
  const all = byHit.flat();
  // What sets a piece apart is a word that the other hits' pieces lack, whatever the whole collection holds.
  const weights = matcher.weights.map((weight, term) => {
    const holders = all.filter(({ counts }) => counts?.[term]).length;
    return weight * inverseFrequency(holders, all.length);
  });
  for (const pieces of byHit) {
    for (const [at, piece] of pieces.entries()) piece.value = wordScore(pieces, at, weights);
  }
  const bestWords = all.reduce((best, { value }) => Math.max(best, value), 0) || 1;
  for (const [at, hit] of hits.entries()) {
    const hitShare = shareOf(hit);
    for (const piece of byHit[at] as Counted[]) {
      const label = piece.counts && LABEL.exec(piece.text)?.[1];
      const boost = label && matcher.count(label) ? LABEL_BOOST : 1;
      piece.value = (piece.value / bestWords + (PASSAGE_WEIGHT * piece.share + HIT_WEIGHT) * hitShare) * boost;
    }
  }
  return byHit;
}

/** Without `withUnmatched`, a later stretch of text that matches nothing is left out: it is not worth showing. */
function countedPieces({ context, title }: Found, matcher: TermMatcher, withUnmatched: boolean): Counted[] {
  const runs = runsOf(context).filter((run, at) => withUnmatched || at === 0 || run.some(({ share }) => share > 0));
  const pieces = runs.flatMap((run) => {
    const texts = toPieces(run.map(({ text }) => text).join("\n"));
    let passage = 0;
    return texts.map((text, at): Counted => {
      const opening = text.slice(0, 20);
      if (!run[passage]?.text.includes(opening) && run[passage + 1]?.text.includes(opening)) passage++;
      const { heading, share } = run[passage] as Hit["context"][number];
      return { text, heading, share, follows: at > 0, value: 0, counts: matcher.count(text) };
    });
  });
  // A document that was found by its title alone is best shown from its start.
  const isTitleOnly = pieces.every(({ counts, heading }) => !counts && !matcher.count(heading)) && matcher.count(title);
  return isTitleOnly ? pieces.map((piece) => ({ ...piece, share: 1 })) : pieces;
}

/** Groups passages that were cut from one stretch of text, so that code which spans two is whole again. */
function runsOf(passages: Hit["context"]): Hit["context"][] {
  const runs: Hit["context"][] = [];
  for (const [at, passage] of passages.entries()) {
    const previous = passages[at - 1];
    const gap =
      previous?.heading === passage.heading ? passage.offset - previous.offset - previous.text.length : Infinity;
    if (gap <= ADJACENT_CHARS) runs.at(-1)?.push(passage);
    else runs.push([passage]);
  }
  return runs;
}

/** BM25 of a piece together with its neighbours. Length plays no part, since a longer piece costs more to show. */
function wordScore(pieces: Counted[], at: number, weights: number[]): number {
  let score = 0;
  for (let term = 0; term < weights.length; term++) {
    let count = 0;
    for (const { distance, share } of NEIGHBOURS) count += share * (pieces[at + distance]?.counts?.[term] ?? 0);
    score += ((weights[term] as number) * count) / (count + 1);
  }
  return score;
}
