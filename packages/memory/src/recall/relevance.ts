// How strongly a prompt calls for a note, on a scale that means the same in every bundle. A search only has to rank,
// whereas a hook has to know when to say nothing. The constants are measured by `scripts/eval/hooks.ts`.
import { type Frequencies, inverseFrequency, TermMatcher, terms } from "@librarian/search";

/** Common in any request about code, so they say little about its subject. */
const CODING_TERMS = new Set(
  terms(`above add ahead app ask bad below call change check class code component const continue create default
  error fail file fix func function go import index input internal js keep last lgtm lib line list little
  main method name next null number object output package perfect pkg proceed py remove return run set src
  stop string test time ts tsx two type undefined update util value var work write`),
);
const COMMON_WEIGHT = 0.3;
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
const WORDS_THRESHOLD = 2;
const MEANING_THRESHOLD = 4.25;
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

  constructor(prompt: string, project: string | undefined, frequenciesOf: (terms: string[]) => Frequencies) {
    this.matcher = new TermMatcher(prompt);
    const projectTerms = new Set(terms(project ?? ""));
    const { passages, holding } = frequenciesOf(this.matcher.terms);
    const size = Math.max(passages, MIN_PASSAGES);
    const specificities = this.matcher.terms.map(
      (term, at) => (this.matcher.weights[at] as number) * specificityOf(term, projectTerms),
    );
    this.hasSubject = specificities.some((specificity) => specificity >= 1);
    this.weights = specificities.map((specificity, at) => {
      const rarity = inverseFrequency(Math.max(1, holding[at] as number), size) / inverseFrequency(1, size);
      return specificity * rarity;
    });
  }

  /** `similarity` is the search's, when it used meaning. */
  score(title: string, text: string, similarity?: number): Relevance {
    const inTitle = this.matcher.count(title);
    const inText = this.matcher.count(text);
    const damping = K1 * (1 - B + (B * text.length) / USUAL_CHARS);
    const parts = this.matcher.terms.map((term, at) => {
      const count = (inText?.[at] ?? 0) + TITLE_WEIGHT * (inTitle?.[at] ?? 0);
      const weight = this.weights[at] as number;
      return { term, weight, value: (weight * count * (K1 + 1)) / (count + damping) };
    });
    const matched = parts.filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);
    const promptWeight = sum(this.weights);
    const dilution = Math.max(1, promptWeight / LONG_PROMPT_WEIGHT);
    const coverage = sum(matched.map(({ weight }) => weight)) / promptWeight;
    const byWords = sum(matched.map(({ value }) => value)) / dilution + COVERAGE_WEIGHT * coverage;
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

/** How much a term says about a prompt's subject. Two words joined by punctuation say as much as the weaker. */
function specificityOf(term: string, projectTerms: Set<string>): number {
  const ofWord = (word: string): number => {
    if (projectTerms.has(word)) return 0;
    return CODING_TERMS.has(word) || /^(?:\d{1,2}|[a-z])$/.test(word) ? COMMON_WEIGHT : 1;
  };
  return Math.min(...term.split("·").map(ofWord));
}
