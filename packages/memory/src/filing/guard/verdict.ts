// Whether the concepts that a worker names hold a note. Facts decide, and wording does not.

import { forModel } from "@librarian/base/model-text";
import { clip } from "@librarian/base/text";
import { type Concept, isInScope, isPlaybookOrBook } from "@librarian/bundle";
import { haveSameReaders } from "@librarian/bundle/read-only";
import { sharedTerms } from "@librarian/search";
import { type Fact, factsIn, missingFrom } from "./facts.ts";
import { lostDenials } from "./negations.ts";

/** The share of the shorter text's terms that shows two texts to be about one thing. */
const RELATED = 0.3;
const MAX_LISTED_FACTS = 30;

/** A concept before and after a worker's turn. Both are the same object if the worker left it alone. */
export interface Holder {
  path: string;
  before: Concept | null;
  after: Concept | null;
}

export interface Verdict {
  filed: boolean;
  /** What is wrong, in words for the worker and the caller. A filed note may have a fault too. */
  fault?: string;
  /** The concept that takes the note's sources, and `quote`. */
  keeper?: Concept;
  /** The caller's own sentences, where the worker's lack something. */
  quote: string[];
}

export function judge(note: Concept, holders: Holder[], removes: boolean): Verdict {
  const facts = factsIn(forModel(note.body));
  if (note.correction) return judgeCorrection(note, holders, removes ? [] : facts);
  const current = holders.filter((holder) => mayHold(holder, note));
  if (current.length === 0) return kept("No current concept that its project is shown holds it.");

  const text = current.map(({ after }) => textOf(after)).join("\n");
  const lacking = missingFrom(text, facts);
  const denials = lostDenials(forModel(note.body), text);
  const missing = lacking.filter(({ kind }) => kind !== "possible name");
  const fault = missing.length > 0 ? describeMissing(missing, current) : undefined;
  const changed = current.filter(isChanged);
  const related = current.filter((holder) => isAbout(note, holder));
  const keeper = [...related.filter(isChanged), ...changed, ...related].find((holder) => mayTake(holder, note))?.after;
  if (changed.length === 0 && !fault) {
    const known = keeper ?? current.find(({ after }) => !isPlaybookOrBook(after?.types ?? []))?.after;
    return { filed: true, quote: keeper ? denials : [], keeper: known ?? undefined };
  }
  // A note that differs from a known fact in a figure or a command is a new fact.
  const isNewFact = changed.length === 0 && missing.some(({ kind }) => kind !== "name");
  if (fault && (isNewFact || related.length === 0 || !keeper)) return kept(fault);
  // With nothing in common, as after a translation, only the caller's own words can show that nothing was lost.
  const lost = [...lacking.map(({ sentence }) => sentence), ...denials];
  const quote = related.length > 0 ? lost : [forModel(note.body.trim())];
  return { filed: true, fault, keeper: keeper ?? undefined, quote: [...new Set(quote)] };
}

/** A correction may name what it takes away, so the text before the edit counts too. */
function judgeCorrection(note: Concept, holders: Holder[], facts: Fact[]): Verdict {
  const changed = holders.filter(isChanged);
  const related = (changed.length > 0 ? changed : holders).filter((holder) => isAbout(note, holder));
  if (related.length === 0) return kept("No edit has anything to do with this correction.");
  const text = holders.flatMap(({ before, after }) => [textOf(before), textOf(after)]).join("\n");
  const missing = missingFrom(text, facts).filter(({ kind }) => kind !== "possible name");
  if (missing.length > 0) return kept(describeMissing(missing, holders));
  return {
    filed: true,
    quote: [],
    keeper: related.find((holder) => isChanged(holder) && holder.after)?.after ?? undefined,
  };
}

/** Whether what a worker changed in a concept, or else all of it, shares a fact or enough terms with a note. */
export function isAbout(note: Concept, holder: Holder): boolean {
  const { path, before, after } = holder;
  const text = isChanged(holder) ? `${path}\n${(after ?? before)?.title}\n${changedLines(holder)}` : textOf(after);
  const facts = factsIn(forModel(note.body));
  return missingFrom(text, facts).length < facts.length || sharedTerms(forModel(note.body), text) >= RELATED;
}

export function isChanged({ before, after }: Holder): boolean {
  return before !== after;
}

function mayHold(holder: Holder, note: Concept): boolean {
  const { after } = holder;
  if (!after || (after.status === "deprecated" && note.status !== "deprecated")) return false;
  return isChanged(holder) || isInScope(after, note.project);
}

function mayTake({ before }: Holder, note: Concept): boolean {
  return !before || (haveSameReaders(before, note) && !isPlaybookOrBook(before.types));
}

function changedLines({ before, after }: Holder): string {
  const linesOf = (concept: Concept | null): Set<string> => new Set(textOf(concept).split("\n"));
  return [...linesOf(before).symmetricDifference(linesOf(after))].join("\n");
}

/** A concept as a model sees it, without the dates and hashes in which any number might be found. */
function textOf(concept: Concept | null): string {
  if (!concept) return "";
  const { generated, verified, sources, ...fields } = concept.frontmatter;
  const values = Object.values(fields).flat();
  const lines = values.map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
  return forModel([concept.path, ...lines, concept.body].join("\n"));
}

function describeMissing(facts: Fact[], holders: Holder[]): string {
  const listed = facts.slice(0, MAX_LISTED_FACTS).map(({ text }) => JSON.stringify(clip(text, 120)));
  const more = facts.length > listed.length ? ` and ${facts.length - listed.length} more` : "";
  return `Missing from ${clip(holders.map(({ path }) => path).join(", "), 300)}: ${listed.join(", ")}${more}.`;
}

function kept(fault: string): Verdict {
  return { filed: false, fault, quote: [] };
}
