// How strongly a prompt calls for a note, on a scale that means the same in every bundle. A search only has to rank,
// whereas a hook has to know when to say nothing. The constants are measured by `scripts/eval/hooks.ts`.
import { type Frequencies, inverseFrequency, TermMatcher, terms } from "@librarian/search";

/** Common in any request about code, so they say little about its subject. */
const CODING_TERMS = new Set(
  terms(`above add ahead app ask bad below call cannot change check class code component const continue cpp create
  default err error exception fail field file fix func function go import index input internal java js jsx keep last
  lgtm lib line list little main method name next null number object output package perfect pkg proceed py rb remove
  return rs run set src stop string test time ts tsx two type unable undefined update util value var warn work write`),
);
const COMMON_WEIGHT = 0.3;
/** For a word that the prompt has only inside a path or an identifier. Other paths and identifiers have it too. */
const PART_WEIGHT = 0.6;
/** For the strongest of the terms that a note shares. One shared word is often chance; a second seldom is. */
const STRONGEST_WEIGHT = 0.6;
/** A word such as `EADDRINUSE`, `TS2322` or `PoolTimedOut`. In a note that spells it the same, it is enough alone. */
const CODE = /^(?=.{5})(?:[A-Z]+$|[A-Z]+\d|[A-Z]{2,}[a-z]{2}|.*[a-z][A-Z])/;
const CODE_WEIGHT = 2.25;
/** Rarity is judged as if the bundle had at least this many passages, so that a bundle of one note works. */
const MIN_PASSAGES = 100;
/** BM25's k1 and b, with a fixed usual length in place of the bundle's average. */
const K1 = 1.2;
const B = 0.6;
const USUAL_CHARS = 450;
const TITLE_WEIGHT = 2;
/** What a note gains by holding all of the prompt's terms. It lets a prompt of two words find its note. */
const COVERAGE_WEIGHT = 0.5;
/** A prompt that weighs more than this, such as pasted code, shares words with any note by chance, so each counts less. */
const LONG_PROMPT_WEIGHT = 16;

/** The score at which a note is worth giving, by words alone and with meaning. */
const WORDS_THRESHOLD = 1.3;
const MEANING_THRESHOLD = 3.9;
const SIMILARITY_WEIGHT = 10;

export interface Relevance {
  /** 1 is just enough to be given. */
  score: number;
  /** The prompt's terms that the note holds, those that count most first. */
  shared: string[];
}

/** Scores notes against one prompt. */
export class RelevanceScorer {
  /** False for a prompt such as "yes, go on", which names nothing. */
  readonly hasSubject: boolean;
  private readonly matcher: TermMatcher;
  private readonly weights: number[];
  private readonly codes: string[];

  constructor(prompt: string, project: string | undefined, frequenciesOf: (terms: string[]) => Frequencies) {
    // Synonyms do not count here: one with another sense would make a hook speak out of turn.
    this.matcher = new TermMatcher(prompt);
    this.codes = [...new Set(prompt.match(/\w+/g))].filter((word) => CODE.test(word));
    const projectTerms = new Set(terms(project ?? ""));
    const { passages, holding } = frequenciesOf(this.matcher.terms);
    const size = Math.max(passages, MIN_PASSAGES);
    const specificities = this.matcher.terms.map(
      (term, at) => (this.matcher.weights[at] as number) * specificityOf(term, projectTerms),
    );
    this.hasSubject = specificities.some((specificity) => specificity >= 1);
    const standalone = standaloneTerms(prompt);
    this.weights = this.matcher.terms.map((term, at) => {
      const isPart = !term.includes("·") && !standalone.has(term);
      const rarity = inverseFrequency(Math.max(1, holding[at] as number), size) / inverseFrequency(1, size);
      return (specificities[at] as number) * rarity * (isPart ? PART_WEIGHT : 1);
    });
  }

  /** `similarity` is the search's, when it used meaning. */
  score(title: string, text: string, similarity?: number): Relevance {
    const inTitle = this.matcher.count(title);
    const inText = this.matcher.count(text);
    const damping = K1 * (1 - B + (B * text.length) / USUAL_CHARS);
    const sharedCodes = this.codes.filter((code) => title.includes(code) || text.includes(code));
    const codeTerms = new Set(sharedCodes.map((code) => terms(code)[0]));
    const parts = this.matcher.terms.map((term, at) => {
      const count = (inText?.[at] ?? 0) + TITLE_WEIGHT * (inTitle?.[at] ?? 0);
      const weight = this.weights[at] as number;
      const value = (weight * count * (K1 + 1)) / (count + damping);
      return { term, weight, value: codeTerms.has(term) ? CODE_WEIGHT * value : value };
    });
    const matched = parts.filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);
    const promptWeight = sum(this.weights);
    const dilution = Math.max(1, promptWeight / LONG_PROMPT_WEIGHT);
    const coverage = sum(matched.map(({ weight }) => weight)) / promptWeight;
    const evidence = sum(matched.map(({ value }, at) => (at === 0 ? STRONGEST_WEIGHT * value : value)));
    const byWords = evidence / dilution + COVERAGE_WEIGHT * coverage;
    const score =
      similarity === undefined
        ? byWords / WORDS_THRESHOLD
        : (byWords + SIMILARITY_WEIGHT * similarity) / MEANING_THRESHOLD;
    return { score, shared: matched.map(({ term }) => term) };
  }
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The terms that a text has outside its paths and its identifiers with underscores. */
function standaloneTerms(text: string): Set<string> {
  return new Set(terms(text.replace(/[\w./-]+/g, (word) => (/[/_]/.test(word) ? " " : word))));
}

/** How much a term says about a prompt's subject. Two words joined by punctuation say as much as the weaker. */
function specificityOf(term: string, projectTerms: Set<string>): number {
  const ofWord = (word: string): number => {
    if (projectTerms.has(word)) return 0;
    return CODING_TERMS.has(word) || /^(?:\d{1,2}|[a-z])$/.test(word) ? COMMON_WEIGHT : 1;
  };
  return Math.min(...term.split("·").map(ofWord));
}
