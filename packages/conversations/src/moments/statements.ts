// Which of a person's turns may hold a lesson. The rules are for English.
import { sentencesOf } from "../sentences.ts";
import type { MomentKind } from "../types.ts";
import { anyOf } from "./any-of.ts";
import { isGeneralStatement } from "./facts.ts";

/** More prose than this is a specification or a pasted page. */
const MAX_CHARS = 1500;
const MIN_WORDS = 3;
/** Code blocks, quoted lines and long quotations are someone else's words. */
const PASTED = /```[\s\S]*?(?:```|$)|(?:^|\n)[ \t]*>.*|"[^"\n]{25,}"|“[^”\n]{25,}”/g;
const LEAD = String.raw`(?:^|[,;:] | - )(?:(?:and|but|also|so|ok|okay|please|pls|just|we|you|should|must|i)\b,? )*`;

/** A sentence that holds only for now, or that merely sounds like a rule. */
const PASSING = anyOf(
  String.raw`\?$`,
  String.raw`\b(?:for now|this time|this once|right now|for today|yet|for the moment)\b`,
  String.raw`\b(?:never ?mind|no (?:worries|problem|rush|need|idea|thanks|luck)|don'?t (?:worry|know|care|mind|think|see|understand|get|remember|bother))\b`,
  String.raw`\b(?:never|always) (?:seen|heard|saw|knew|thought|got|get|forget|wondered)\b`,
);

const RULES: [MomentKind, RegExp][] = [
  [
    "preference",
    anyOf(
      String.raw`\b(?:from now on|going forward|in (?:the )?future|next time(?! it| i )|as a rule|by convention|rule of thumb)\b`,
      String.raw`${LEAD}(?:always|never) \w+`,
      String.raw`\b(?:i|we)(?:'d| would)? (?:really |much |generally )?(?:prefer|rather|hate|dislike|can'?t stand)\b`,
      String.raw`\b(?:i|we) (?:(?:like|want) (?:my|our|all|every)|only (?:like|want))\b`,
      `${LEAD}keep (?:your|answers|replies) `,
      `${LEAD}(?:remember(?: that| to|[:,])|keep in mind|bear in mind|for the record|avoid |prefer )`,
      String.raw`\b(?:our|the team'?s?|house|my) (?:convention|policy|rule|style|standard)\b`,
      String.raw`\b(?:must|should) (?:always|never)\b|\b(?:every time|whenever) you\b`,
      String.raw`\b(?:before|after) (?:every|each|any) \w|\b(?:all|every) .{3,50} (?:must|should|needs? to|ha(?:ve|s) to)\b`,
      String.raw`\b(?:in this (?:repo|project|codebase|team)|around here|we (?:always|never|only))\b`,
    ),
  ],
  [
    "decision",
    anyOf(
      String.raw`\b(?:we|i|team)(?:'ve| have| has)? (?:decided|agreed|settled on|chose|chosen|picked|standardi[sz]ed)\b`,
      String.raw`\b(?:let'?s|we'?ll|we will|we'?re|we are) (?:go|going|stick|sticking|stay|staying) with\b`,
      String.raw`\b(?:we'?re|we are) (?:switching|moving|dropping|keeping|migrating)\b|\bdecision(?::| is\b)`,
    ),
  ],
  [
    "correction",
    anyOf(
      String.raw`^(?:no|nope|wrong|actually)[,.:!-]? .*\b(?:use[sd]?|not|should|must|lives?|goes|go in|instead|belongs?|is|are|we)\b`,
      String.raw`\b(?:that'?s|that is|this is) (?:wrong|incorrect|not (?:right|correct|how))\b.{12}`,
      `${LEAD}(?:don'?t|do not|stop) (?:ever |use|using|add|put|commit|push|run|edit|call|mock|writ|import)`,
      String.raw`\b(?:i (?:already |just )?told you|as i said|i said|you keep|how many times)\b`,
      String.raw`\b(?:we|this (?:repo|project|codebase)) (?:only )?(?:uses?|don'?t|doesn'?t|do not|no longer)\b`,
      String.raw`\buse \S+(?: \S+){0,3},? (?:not|instead of|rather than) (?!the |that )\S`,
      String.raw`\b(?:is|are|it's) [^,]{1,40}, not \S`,
    ),
  ],
];

/** The kind of lesson that a person's words may hold. `isReply` says that the agent has already spoken or acted. */
export function momentIn(text: string, isReply: boolean): MomentKind | null {
  const prose = text.replace(PASTED, " ").replaceAll("’", "'");
  if (prose.length > MAX_CHARS) return null;
  // A bare "No." belongs to the sentence after it.
  const sentences = sentencesOf(prose.replace(/^(no|nope|wrong)[.!]+\s+/i, "$1, "))
    .filter((sentence) => sentence.split(/\s+/).length >= MIN_WORDS)
    .filter((sentence) => !PASSING.test(sentence));
  const worded = RULES.find(([, rule]) => sentences.some((sentence) => rule.test(sentence)));
  if (worded) return worded[0];
  return isReply && sentences.some(isGeneralStatement) ? "fact" : null;
}
