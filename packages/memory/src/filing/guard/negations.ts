// A lost "not" turns a fact into its opposite, and leaves every number and name in place.

import { sharedTerms } from "@librarian/search";

const DENIAL =
  /\b(?:not|never|cannot|no longer|nicht|nie|niemals|keine?[mnr]?|jamais|nunca|niet|nooit)\b|n['’]t\b|(?<!\p{L})(?:не|нельзя|никогда|não)(?!\p{L})/iu;
/** Other ways to say the same, which a worker may choose. */
const OTHER_DENIAL =
  /\b(?:no|none|nobody|nothing|neither|nor|without|avoid\w*|instead|rather|only|forbid\w*|banned|prohibit\w*|disabled|un(?:supported|available|safe|used|able)|lacks?|stopped)\b/i;
const SENTENCE_END = /(?<=[.!?])\s+|\r?\n/;
/** The share of the shorter sentence's terms that shows two sentences to be about one thing. */
const RELATED = 0.3;

/** The sentences of a note that deny something, where no sentence of `text` denies anything like it. */
export function lostDenials(note: string, text: string): string[] {
  const denials = note.split(SENTENCE_END).filter((sentence) => DENIAL.test(sentence));
  if (denials.length === 0) return [];
  const kept = text.split(SENTENCE_END).filter((sentence) => DENIAL.test(sentence) || OTHER_DENIAL.test(sentence));
  const unmatched = denials.filter((denial) => !text.includes(denial.trim()));
  return unmatched.filter((denial) => !kept.some((sentence) => sharedTerms(denial, sentence) >= RELATED));
}
