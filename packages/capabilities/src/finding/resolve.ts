import { UserError } from "@librarian/base/errors";
import { type SearchIndex, terms } from "@librarian/search";
import type { Capability } from "../catalog/capability.ts";
import type { RoutingCard } from "../catalog/records.ts";
import type { ReviewStatus } from "../catalog/review.ts";
import type { TaskMode } from "../catalog/task-modes.ts";
import { type Entrypoint, entrypointsOf, sizeOf } from "./entrypoints.ts";
import { evidenceOf, type Match, type Ranking, rank } from "./search.ts";

export interface ResolveRequest {
  task: string;
  taskMode?: TaskMode;
  /** With `profile`, it only adds words to the task. */
  projectContext?: unknown;
  profile?: string;
  /** 3 unless given, and from 1 to 3. */
  maxCapabilities?: number;
  /** 8,000 unless given, and from 1,000 to 50,000. */
  maxCharacters?: number;
}

type ReasonCode =
  | "lexical-match"
  | "routing-use-when"
  | "routing-avoid-when"
  | "task-mode-match"
  | "task-mode-mismatch"
  | "primary-complement";

export interface Choice {
  id: string;
  reasonCodes: ReasonCode[];
  entrypoints: Entrypoint[];
  reviewStatus: ReviewStatus;
}

export interface Resolution {
  primary: Choice | null;
  supporting: Choice[];
  conflicts: { ids: [string, string]; reason: "routing-conflict" }[];
  budget: { unit: "characters"; maximum: number; estimated: number };
  confidence: "high" | "medium" | "low" | "insufficient";
}

/** What each reason adds to a score in which the best match by words has 1. */
const POINTS = {
  "routing-use-when": 0.8,
  "routing-avoid-when": -1.2,
  "task-mode-match": 0.3,
  "task-mode-mismatch": -0.4,
  "primary-complement": 0.6,
};
/** Between equals, a specialist leads, and material to consult only supports. */
const ROLE_WEIGHTS: Record<RoutingCard["role"], number> = {
  specialist: 1.15,
  orchestrator: 1.05,
  generalist: 0.95,
  connector: 0.8,
  resource: 0.7,
};
/** A support needs this score. */
const SUPPORT_BAR = 0.6;
/** The primary's part of the budget when there are supports. */
const PRIMARY_SHARE = 0.7;

interface Contender {
  capability: Capability;
  match?: Match;
  /** How many of the task's terms its best passage holds, and their share of the task. */
  matched: number;
  coverage: number;
  /** How many of them its name, description and tags hold. */
  declared: number;
  score: number;
  reasons: ReasonCode[];
}

/** Picks one capability for a task and up to two that go with it, with what to load of each. */
export async function resolve(index: SearchIndex, all: Capability[], request: ResolveRequest): Promise<Resolution> {
  if (request.task.trim() === "") throw new UserError("The task is empty. Pass the whole task as the user gave it.");
  const count = clamp(request.maxCapabilities ?? 3, 1, 3);
  const maximum = clamp(request.maxCharacters ?? 8_000, 1_000, 50_000);
  const query = [request.task, ...wordsIn(request.projectContext), request.profile ?? ""].join(" ");
  const ranking = await rank(index, all, { query, limit: 40 });
  const ofTask = index.explain(request.task);
  const contenders = all
    .map((capability) => judge(capability, ranking, index, ofTask, request.taskMode))
    .sort(bestFirst);

  const primary = contenders.find((contender) => isRelevant(contender) && contender.score > 0);
  const resolution: Resolution = {
    primary: null,
    supporting: [],
    conflicts: [],
    budget: { unit: "characters", maximum, estimated: 0 },
    confidence: "insufficient",
  };
  if (!primary) return resolution;

  const chosen = [primary];
  const others = contenders.filter((other) => other !== primary).map((other) => asSupport(other, primary));
  for (const other of others.sort(bestFirst).filter(({ score, reasons }) => score > 0 && reasons.length > 0)) {
    const rival = chosen.find(({ capability }) => conflict(capability, other.capability));
    if (rival)
      resolution.conflicts.push({ ids: [rival.capability.id, other.capability.id], reason: "routing-conflict" });
    else if (chosen.length < count && isRelevant(other) && other.score >= SUPPORT_BAR) chosen.push(other);
  }

  for (const [at, { capability, match, reasons }] of chosen.entries()) {
    const left = maximum - resolution.budget.estimated;
    const share = at === 0 ? primaryShare(capability, maximum, chosen.length) : left / (chosen.length - at);
    const entrypoints = await entrypointsOf(capability, match?.path, query, Math.floor(share));
    const pick = { id: capability.id, reasonCodes: reasons, entrypoints, reviewStatus: capability.review };
    resolution.budget.estimated += sizeOf(entrypoints);
    if (at === 0) resolution.primary = pick;
    else if (entrypoints.length > 0 || capability.components.includes("mcp")) resolution.supporting.push(pick);
  }
  return {
    ...resolution,
    confidence: confidenceOf(
      primary,
      contenders.find((other) => other !== primary),
    ),
  };
}

/** A primary that fits the budget whole is not cut to make room for supports. */
function primaryShare({ files }: Capability, maximum: number, chosen: number): number {
  const whole = files.find(({ path }) => path === "SKILL.md")?.bytes ?? 0;
  return chosen === 1 ? maximum : Math.max(maximum * PRIMARY_SHARE, whole <= maximum ? whole : 0);
}

function judge(
  capability: Capability,
  ranking: Ranking,
  index: SearchIndex,
  ofTask: Ranking["terms"],
  mode?: TaskMode,
): Contender {
  const match = ranking.matches.find((match) => match.capability.id === capability.id);
  const { matched = [], coverage = 0 } = match ? evidenceOf(match, ranking.terms) : {};
  // Context that a skill does not mention makes it no less fit for the task.
  const taskCoverage = match ? evidenceOf(match, ofTask).coverage : 0;
  const asked = new Set(ranking.terms.map(({ term }) => term));
  const about = match ? terms([capability.name, capability.description, ...capability.tags].join(" ")) : [];
  const declared = new Set(about).intersection(asked).size;
  const contender: Contender = {
    capability,
    match,
    matched: matched.length,
    coverage: Math.max(coverage, taskCoverage),
    declared,
    score: 0,
    reasons: [],
  };
  if (match) {
    contender.score = match.score / (ranking.matches[0] as Match).score;
    contender.reasons.push("lexical-match");
  }
  const card = capability.routing;
  if (!card) return contender;
  /** The largest share of a phrase's words that the task holds, or 0 when that is under half. */
  const fit = (phrases: string[]) => {
    const shares = phrases.map((phrase) => {
      const own = index.explain(phrase);
      return own.filter(({ term }) => asked.has(term)).length / Math.max(own.length, 1);
    });
    return Math.max(0, ...shares.filter((share) => share >= 0.5));
  };
  const add = (reason: keyof typeof POINTS, share: number) => {
    contender.score += POINTS[reason] * share;
    if (share > 0) contender.reasons.push(reason);
  };
  add("routing-use-when", fit(card.useWhen));
  if (contender.reasons.length > 0 && mode && card.taskModes.length > 0) {
    add(card.taskModes.includes(mode) ? "task-mode-match" : "task-mode-mismatch", 1);
  }
  add("routing-avoid-when", fit(card.avoidWhen));
  return { ...contender, score: contender.score * ROLE_WEIGHTS[card.role] };
}

/** A few stray words in common are no reason to load a skill, least of all words that it does not claim. */
function isRelevant(contender: Contender): boolean {
  const { matched, coverage, declared } = contender;
  if (isRouted(contender) || coverage >= 0.6) return true;
  return declared > 0 && (coverage >= 0.3 || matched >= 6 || (declared > 1 && coverage >= 0.2));
}

function isRouted({ reasons }: Contender): boolean {
  return reasons.includes("routing-use-when") || reasons.includes("primary-complement");
}

function asSupport(other: Contender, { capability }: Contender): Contender {
  if (!capability.routing?.complements.includes(other.capability.id)) return other;
  return {
    ...other,
    score: other.score + POINTS["primary-complement"],
    reasons: [...other.reasons, "primary-complement"],
  };
}

function conflict(a: Capability, b: Capability): boolean {
  return Boolean(a.routing?.conflictsWith.includes(b.id) || b.routing?.conflictsWith.includes(a.id));
}

function confidenceOf({ reasons, score, matched, coverage }: Contender, next?: Contender): Resolution["confidence"] {
  if (reasons.includes("routing-avoid-when") || reasons.includes("task-mode-mismatch")) return "low";
  const strong = reasons.includes("routing-use-when") || coverage >= 0.5 || matched >= 10;
  const clear = score >= 1.3 * (next?.score ?? 0);
  return strong && clear ? "high" : strong || (clear && matched >= 3) ? "medium" : "low";
}

/** The text in any JSON value. A key counts where it is only switched on, as in `{"react": true}`. */
function wordsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (inner === true ? [key] : wordsIn(inner)));
}

const bestFirst = (a: Contender, b: Contender) => b.score - a.score;
const clamp = (value: number, least: number, most: number) => Math.min(Math.max(Math.floor(value), least), most);
