// A rule is often said as a plain fact, such as "PRs go against develop". No wording marks it, but its place does: a
// person who answers the agent's work with a general statement is telling it how things are done. So this file
// describes the other things that people say there, and takes what is left.
import { anyOf } from "./any-of.ts";

const MIN_WORDS = 4;
/** Words that open a sentence without being part of it. */
const OPENING =
  /^(?:(?:and|but|also|so|then|ok|okay|oh|hm+|yes|yeah|yep|no|nope|actually|please|pls|just|btw|fyi|note that|heads up|careful|wait|thanks|great|good|nice|cool)\b[,:!.]? +(?:- )?)+/i;

const QUESTION = anyOf("^(?:what|why|how|where|which|who|is|are|can|could|would|will|does|did|should|any)\\b");

const REQUEST = anyOf(
  "^(?:add|change|check|commit|continue|create|delete|do|don'?t|explain|find|fix|give|go|leave|let'?s?|look|make|move|open|push|put|read|remove|rename|revert|run|show|start|try|undo|update|use|write)\\b",
  // Any other verb shows by the object after it.
  "^(?!(?:in|on|for|at|to|with|all|only|when|if|before|after|\\S+ing) )\\S+ (?:an?|the|it|that|this|those|these|them|me|my|both|up|out)\\b",
);

/** It is about the thing in hand, the speaker, or something that happened. */
const REPORT = anyOf(
  "^(?:it|that|this|these|those|they|he|she|here|there|i|same|sorry|thank)\\b",
  "\\b(?:still|again|now|today|yesterday|looks?|seems?|sounds?|fine|too \\w+)\\b",
  "\\b(?:was|were|did|didn'?t|got|said|meant|went|forgot|missed|broke|worked|failed|passed)\\b",
  "\\b(?:is|are|keeps?) (?:not )?(?:\\w+ing|broken|wrong|off|empty|blank)\\b",
  "\\b(?:fails|crashes|hangs|throws|shows|says|(?:doesn'?t|won'?t) (?:work|load|open|show|compile))\\b",
);

/** Whether a sentence says how things are in general. */
export function isGeneralStatement(sentence: string): boolean {
  const core = sentence.replace(OPENING, "");
  return core.split(/\s+/).length >= MIN_WORDS && ![QUESTION, REQUEST, REPORT].some((kind) => kind.test(core));
}
