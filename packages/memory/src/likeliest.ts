// What a first prompt shows of the bundle, so that one model request is enough and stays small.

import { forModel } from "@librarian/base/model-text";
import { type Concept, type ConceptHit, type Draft, printHits, trustLabels } from "@librarian/bundle";
import { type Harness, quote } from "@librarian/harness";
import { BACKENDS } from "@librarian/harness/backends";
import { conceptAt } from "./query/citations.ts";

/** The size that a common request stays under, with the harness's own text and the definitions of the tools. */
const REQUEST_CHARS = 12_000;
const TOOL_CHARS = 3700;
/** What is left of a prompt's room after a request has escaped it as JSON. */
const AFTER_ESCAPING = 0.92;
/** A caller's text beyond this makes the request larger, instead of crowding out the concepts. */
const COMMON_TEXT_CHARS = 500;
/** Only this many of the best concepts for each text may be shown whole. */
const MOST_WHOLE = 4;
/** The room that whole concepts leave for the best lines of the others, and about what each of those takes. */
const PASSAGES_CHARS = 600;
const PASSAGE_CHARS = 300;

interface Likeliest {
  concepts: object[];
  passages: string;
}

/** The characters left for concepts in a prompt that is `bare` without them, and that holds the caller's `text`. */
export function roomIn(bare: string, text: string, harness?: Harness): number {
  const overhead = harness ? BACKENDS[harness.backend].requestChars : 0;
  const prompt = (REQUEST_CHARS - TOOL_CHARS - overhead) * AFTER_ESCAPING;
  return Math.floor(prompt - bare.length + Math.max(quote(text).length - COMMON_TEXT_CHARS, 0));
}

/**
 * The best hits whole, as far as they fit in `room` characters, and the best lines of the next. The whole ones count as
 * read. `hits` has one list for each text that was searched for, and `marksOf` adds fields to a whole concept.
 */
export function showLikeliest(
  draft: Draft,
  { hits, query, room }: { hits: ConceptHit[][]; query: string; room: number },
  marksOf: (concept: Concept) => object = () => ({}),
): Likeliest {
  const ranked = bestOfEachFirst(hits);
  const concepts: object[] = [];
  const others: ConceptHit[] = [];
  let left = room;
  for (const [place, hit] of ranked.entries()) {
    const concept =
      place < MOST_WHOLE * hits.length && hit.size < left * 3
        ? conceptAt(draft.options.reads ?? draft.kb, hit.path)
        : null;
    const shown = concept && { path: hit.path, ...marksOf(concept), ...stateAndText(draft, concept) };
    const size = quote(shown).length + 1;
    // A better hit that was too long to show whole needs room for its lines.
    const reserved = place === 0 ? 0 : Math.max(PASSAGES_CHARS, others.length > 0 ? room / 2 : 0);
    if (shown && size <= left - reserved) {
      draft.markRead(concept, "whole");
      concepts.push(shown);
      left -= size;
    } else others.push(hit);
  }
  return { concepts, passages: showPassages(draft, others, query, left) };
}

function showPassages(draft: Draft, hits: ConceptHit[], query: string, room: number): string {
  for (let count = Math.min(hits.length, Math.floor(room / PASSAGE_CHARS)); count > 0; count--) {
    const shown = hits.slice(0, count);
    const passages = printHits(shown, query, room * 0.85);
    if (quote(passages).length > room) continue;
    for (const { path } of shown) draft.seen.add(path);
    return passages;
  }
  return "";
}

/** The first hit of every list, then the second of every list, and so on. No concept comes twice. */
function bestOfEachFirst(lists: ConceptHit[][]): ConceptHit[] {
  const placed = lists.flatMap((hits) => hits.map((hit, place) => ({ hit, place })));
  const ranked = placed.sort((a, b) => a.place - b.place).map(({ hit }) => hit);
  return ranked.filter((hit, at) => ranked.findIndex(({ path }) => path === hit.path) === at);
}

/** `generated` is left out: the state has its date, and no worker may change it. */
function stateAndText(draft: Draft, concept: Concept): { state: string; text: string } {
  const head = concept.text.slice(0, concept.bodyStart).replace(/^generated: \{.*\}\r?\n/m, "");
  return { state: trustLabels(concept, draft.staleness(concept)), text: forModel(head + concept.body) };
}
