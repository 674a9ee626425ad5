// The parts of a note that survive any rewording, summary or translation: numbers, commands, paths and names.

import { MASK } from "@librarian/base/model-text";

export interface Fact {
  /**
   * - `literal`: code, a command, a flag, a path, a URL or an identifier. It must be kept letter for letter.
   * - `possible name`: a capitalised word that a translation may rightly lose, such as any German noun.
   */
  kind: "number" | "literal" | "name" | "possible name";
  text: string;
  /** The sentence that holds it. */
  sentence: string;
}

const FENCE = /^\s*(?:`{3,}|~{3,})/;
const LIST_MARKER = /^\s*(?:[-*+>]|#+|\d+[.)])\s+/;
const SENTENCE_END = /(?<=[.!?])\s+(?=\p{Lu})|(?<=[。！？])/u;
const CODE_SPAN = /`([^`]+)`/g;
const TOKEN = /[\p{sc=Latin}\d_~./@$-][\p{sc=Latin}\d_~./@$:=?&%#+\\-]*/gu;
const NUMBER = /\d+(?:[.,:]\d+)*/g;
const CAPITALISED = /(?<![\p{L}\p{N}])\p{Lu}[\p{L}\p{M}]+/gu;
const LITERALS = [
  /^[a-z]+:\/\/./i, // URL
  /^--?[a-z]/i, // flag
  /^(?:~|\.{1,2})?\/\w|^\.[a-z]{2}|^[\w.-]+\/[\w.-]+\/|^[a-z]:\\/i, // path
  /\w{2}\.[a-z]{2}|[a-z\d]_[a-z\d]|\w@\w|^\$[a-z]/i, // file, host, variable or address
  /^[a-z]{2,}[A-Z]/, // camel case
  /^(?=.*\d)(?=.*[a-f])[\da-f]{7,}$/, // hash
];
/** Words that are capitalised without being names, or that a date may rightly replace. */
const NOT_NAMES = new Set(
  `monday tuesday wednesday thursday friday saturday sunday january february march april may june july august september
  october november december today tomorrow yesterday ok okay fyi btw asap am pm not never always must only all no do
  note todo important warning it he she we they you the that there what who which one everyone everything nobody nothing
  someone something our my your their an any each every some both most if when after before for in on at to with and
  but so also then now please use run keep set add remove delete forget change update correct replace deprecate mark
  prefer avoid make move rename`.split(/\s+/),
);
const NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
/** After a sentence's first word, these show it to be the subject, as in "Marta owns the pager". */
const AFTER_SUBJECT = /^(?:['’]s\b| (?:is|was|has|had|will|can|said|and \p{Lu}|[a-z]{2,}(?:s|ed)\b))/u;
const GERMAN = /\b(?:der|das|und|ist|nicht|wir|wird|werden|mit|für|auf|eine?[mnr]?|sind|nur|bei|vom|zum|im)\b/i;
const ENGLISH = /\b(?:the|is|are|was|and|of|to|we|for|with|on|in|by|at)\b/i;

/** The facts of a text whose secrets are masked, each once. */
export function factsIn(text: string): Fact[] {
  const language = { german: GERMAN.test(text) && !/\bthe\b/i.test(text), english: ENGLISH.test(text) };
  const facts = new Map<string, Fact>();
  let inFence = false;
  for (const line of text.split(/\r?\n/)) {
    if (FENCE.test(line)) inFence = !inFence;
    if (FENCE.test(line) || !line.trim()) continue;
    const found: Fact[] = inFence
      ? [{ kind: "literal", text: line.trim(), sentence: line }]
      : line
          .replace(LIST_MARKER, "")
          .split(SENTENCE_END)
          .flatMap((sentence) => factsOfSentence(sentence, language));
    for (const fact of found) if (!facts.has(fact.text)) facts.set(fact.text, fact);
  }
  return [...facts.values()];
}

/** The facts that a text lacks. A number may be written another way, and a name in another case. */
export function missingFrom(text: string, facts: Fact[]): Fact[] {
  const exact = evenSpaces(text);
  const words = new Set(exact.toLowerCase().match(/[\p{L}\p{M}]+/gu));
  const spelled = NUMBER_WORDS.flatMap((word, value) => (words.has(word) ? [String(value)] : []));
  const numbers = new Set([...(exact.match(NUMBER) ?? []).map(plainNumber), ...spelled]);
  const hasName = (name: string): boolean => [name, `${name}s`, name.replace(/s$/, "")].some((form) => words.has(form));
  return facts.filter(({ kind, text }) => {
    if (kind === "number") return !numbers.has(plainNumber(text));
    if (kind === "literal") return !holdsLiteral(exact, evenSpaces(text));
    return !hasName(text.normalize("NFC").toLowerCase());
  });
}

function factsOfSentence(sentence: string, { german, english }: { german: boolean; english: boolean }): Fact[] {
  const facts: Fact[] = [];
  const take = (kind: Fact["kind"], text: string): string => {
    facts.push({ kind, text, sentence });
    return "…";
  };
  const prose = sentence
    .replace(CODE_SPAN, (_span, code: string) => take("literal", code.trim()))
    .replace(MASK, "…")
    .replaceAll("[REDACTED]", "…")
    .replace(TOKEN, (token) => {
      const bare = token.replace(/[.:?]{1,3}$/, "");
      return LITERALS.some((pattern) => pattern.test(bare)) ? take("literal", bare) : token;
    });
  for (const [number] of prose.matchAll(NUMBER)) take("number", number);
  for (const { 0: word, index } of prose.matchAll(CAPITALISED)) {
    if (NOT_NAMES.has(word.toLowerCase())) continue;
    const hasInnerCapital = /.\p{Lu}/u.test(word);
    const opens = /(?:^|[:;] )[\s"'“„‘(*_[]*$/.test(prose.slice(Math.max(index - 8, 0), index));
    const isSubject = english && !/(?:s|ing|ly|ed)$/.test(word) && AFTER_SUBJECT.test(prose.slice(index + word.length));
    if (opens && !hasInnerCapital && !isSubject) continue;
    const isSure = /^\p{sc=Latin}/u.test(word) && (hasInnerCapital || !german);
    take(isSure ? "name" : "possible name", word);
  }
  return facts;
}

/** Whether it occurs other than as part of a longer word, so that `-r` is not found in `--dry-run`. */
function holdsLiteral(text: string, literal: string): boolean {
  const joins = (a = "", b = ""): boolean => /\w/.test(a) && /[\w-]/.test(b);
  for (let at = text.indexOf(literal); at !== -1; at = text.indexOf(literal, at + 1)) {
    if (!joins(text[at - 1], literal[0]) && !joins(text[at + literal.length], literal.at(-1))) return true;
  }
  return false;
}

/** One spelling for `1,500` and `1.500`, for `2,5` and `2.5`, and for `09:00` and `9`. */
function plainNumber(number: string): string {
  const ungrouped = /^[1-9]\d{0,2}(?:[.,]\d{3})+$/.test(number) ? number.replace(/[.,]/g, "") : number;
  return ungrouped
    .replaceAll(",", ".")
    .replace(/:00$/, "")
    .replace(/^0+(?=\d)/, "");
}

function evenSpaces(text: string): string {
  return text.normalize("NFC").replace(/\s+/g, " ");
}
