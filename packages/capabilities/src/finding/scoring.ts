import { terms } from "@librarian/search";
import type { WordIndex } from "@librarian/search/fixed";
import type { Routing } from "../catalog/records.ts";
import type { ServedCapability } from "../catalog/served.ts";
import type { TaskMode } from "../catalog/task-modes.ts";
import { evidenceOf, type Match, type Ranking } from "./search.ts";

export type ReasonCode =
  | "lexical-match"
  | "routing-use-when"
  | "routing-avoid-when"
  | "task-mode-match"
  | "task-mode-mismatch"
  | "primary-complement";

export type Confidence = "high" | "medium" | "low" | "insufficient";

/** What each reason adds to a score in which the best match by words has 1. */
const POINTS = {
  "routing-use-when": 0.8,
  "routing-avoid-when": -1.2,
  "task-mode-match": 0.3,
  "task-mode-mismatch": -0.4,
  "primary-complement": 0.6,
};
/** What a score is multiplied by, so that a specialist ranks above a resource that matches as well. */
const ROLE_WEIGHTS: Record<Routing["role"], number> = {
  specialist: 1.15,
  orchestrator: 1.05,
  generalist: 0.95,
  connector: 0.8,
  resource: 0.7,
};

/** Words that most skills hold. Alone they say nothing of a task, unless a capability is named by them. */
const COMMON_TERMS = new Set(
  terms("read write open edit create make add change update delete get run use show list find file folder"),
);

/** A capability with how well it fits a task. */
export interface Scored {
  capability: ServedCapability;
  match?: Match;
  /** How many of the task's terms its best passage holds, and their share of the task. */
  matched: number;
  coverage: number;
  /** How many of them its name, description and tags hold. */
  declared: number;
  /** Whether the task shares more with it than common words. */
  isSpecific: boolean;
  score: number;
  reasons: ReasonCode[];
}

/** Scores a capability by its search match and its `ROUTING.json`. `ofTask` is the terms of the task without its context. */
export function scoreCapability(
  capability: ServedCapability,
  ranking: Ranking,
  index: WordIndex,
  ofTask: Ranking["terms"],
  mode?: TaskMode,
): Scored {
  const match = ranking.matches.find((match) => match.capability.id === capability.id);
  const { matched = [], coverage = 0 } = match ? evidenceOf(match, ranking.terms) : {};
  // Coverage is also taken without the context, so that context which a skill lacks cannot lower it.
  const taskCoverage = match ? evidenceOf(match, ofTask).coverage : 0;
  const asked = new Set(ranking.terms.map(({ term }) => term));
  const about = match ? terms([capability.name, capability.description, ...capability.tags].join(" ")) : [];
  const declared = new Set(about).intersection(asked).size;
  const scored: Scored = {
    capability,
    match,
    matched: matched.length,
    coverage: Math.max(coverage, taskCoverage),
    declared,
    isSpecific:
      [...matched.map(({ term }) => term), ...new Set(about).intersection(asked)].some(
        (term) => !COMMON_TERMS.has(term),
      ) || isNamedBy(capability, asked),
    score: 0,
    reasons: [],
  };
  if (match) {
    scored.score = match.score / (ranking.matches[0] as Match).score;
    scored.reasons.push("lexical-match");
  }
  const routing = capability.routing;
  if (!routing) return scored;
  /** The largest share of a phrase's words that the task holds, or 0 when that is under half. */
  const fit = (phrases: string[]) => {
    const shares = phrases.map((phrase) => {
      const own = index.explain(phrase);
      return own.filter(({ term }) => asked.has(term)).length / Math.max(own.length, 1);
    });
    return Math.max(0, ...shares.filter((share) => share >= 0.5));
  };
  const add = (reason: keyof typeof POINTS, share: number) => {
    scored.score += POINTS[reason] * share;
    if (share > 0) scored.reasons.push(reason);
  };
  add("routing-use-when", fit(routing.useWhen));
  if (scored.reasons.length > 0 && mode && routing.taskModes.length > 0) {
    add(routing.taskModes.includes(mode) ? "task-mode-match" : "task-mode-mismatch", 1);
  }
  add("routing-avoid-when", fit(routing.avoidWhen));
  return { ...scored, score: scored.score * ROLE_WEIGHTS[routing.role] };
}

/**
 * Whether a capability is worth loading: it is routed to the task, or holds enough of its terms. Fewer are enough when
 * some are in its name, description or tags.
 */
export function isRelevant(scored: Scored): boolean {
  const { matched, coverage, declared } = scored;
  if (isRouted(scored)) return true;
  if (!scored.isSpecific) return false;
  if (coverage >= 0.6) return true;
  return declared > 0 && (coverage >= 0.3 || matched >= 6 || (declared > 1 && coverage >= 0.2));
}

function isNamedBy({ name, tags }: ServedCapability, asked: Set<string>): boolean {
  return terms([name, ...tags].join(" ")).some((term) => asked.has(term));
}

function isRouted({ reasons }: Scored): boolean {
  return reasons.includes("routing-use-when") || reasons.includes("primary-complement");
}

/** `other`, with a bonus when the primary lists it as a complement. */
export function asSupport(other: Scored, { capability }: Scored): Scored {
  if (!capability.routing?.complements.includes(other.capability.id)) return other;
  return {
    ...other,
    score: other.score + POINTS["primary-complement"],
    reasons: [...other.reasons, "primary-complement"],
  };
}

/** How sure the choice of a primary is, given the next best capability. */
export function confidenceOf({ reasons, score, matched, coverage }: Scored, next?: Scored): Confidence {
  if (reasons.includes("routing-avoid-when") || reasons.includes("task-mode-mismatch")) return "low";
  const strong = reasons.includes("routing-use-when") || coverage >= 0.5 || matched >= 10;
  const clear = score >= 1.3 * (next?.score ?? 0);
  if (strong && clear) return "high";
  return strong || (clear && matched >= 3) ? "medium" : "low";
}
