import { UserError } from "@librarian/base/errors";
import type { WordIndex } from "@librarian/search/fixed";
import type { ReviewStatus } from "../catalog/review.ts";
import type { ServedCapability } from "../catalog/served.ts";
import type { TaskMode } from "../catalog/task-modes.ts";
import { type Entrypoint, entrypointsOf, sizeOf } from "./entrypoints.ts";
import {
  asSupport,
  type Confidence,
  confidenceOf,
  isRelevant,
  type ReasonCode,
  type Scored,
  scoreCapability,
} from "./scoring.ts";
import { rank } from "./search.ts";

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
  confidence: Confidence;
}

/** A support needs this score. */
const MIN_SUPPORT_SCORE = 0.6;
/** The primary's part of the budget when there are supports. */
const PRIMARY_SHARE = 0.7;

/** Picks one capability for a task and up to two that go with it, with what to load of each. */
export async function resolve(index: WordIndex, all: ServedCapability[], request: ResolveRequest): Promise<Resolution> {
  if (request.task.trim() === "") throw new UserError("The task is empty. Pass the whole task as the user gave it.");
  const count = clamp(request.maxCapabilities ?? 3, 1, 3);
  const maximum = clamp(request.maxCharacters ?? 8_000, 1_000, 50_000);
  const query = [request.task, ...wordsIn(request.projectContext), request.profile ?? ""].join(" ");
  const ranking = await rank(index, all, { query, limit: 40 });
  const ofTask = index.explain(request.task);
  const ranked = all
    .map((capability) => scoreCapability(capability, ranking, index, ofTask, request.taskMode))
    .sort(bestFirst);

  const primary = ranked.find((scored) => isRelevant(scored) && scored.score > 0);
  const resolution: Resolution = {
    primary: null,
    supporting: [],
    conflicts: [],
    budget: { unit: "characters", maximum, estimated: 0 },
    confidence: "insufficient",
  };
  if (!primary) return resolution;

  const chosen = [primary];
  const others = ranked.filter((other) => other !== primary).map((other) => asSupport(other, primary));
  for (const other of others.sort(bestFirst).filter(({ score, reasons }) => score > 0 && reasons.length > 0)) {
    const rival = chosen.find(({ capability }) => conflict(capability, other.capability));
    if (rival)
      resolution.conflicts.push({ ids: [rival.capability.id, other.capability.id], reason: "routing-conflict" });
    else if (chosen.length < count && isRelevant(other) && other.score >= MIN_SUPPORT_SCORE) chosen.push(other);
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
  const runnerUp = ranked.find((other) => other !== primary);
  return { ...resolution, confidence: confidenceOf(primary, runnerUp) };
}

/** A primary that fits the budget whole is not cut to make room for supports. */
function primaryShare({ files }: ServedCapability, maximum: number, chosen: number): number {
  const whole = files.find(({ path }) => path === "SKILL.md")?.bytes ?? 0;
  return chosen === 1 ? maximum : Math.max(maximum * PRIMARY_SHARE, whole <= maximum ? whole : 0);
}

function conflict(a: ServedCapability, b: ServedCapability): boolean {
  return Boolean(a.routing?.conflictsWith.includes(b.id) || b.routing?.conflictsWith.includes(a.id));
}

/** The text in any JSON value. A key counts where it is only switched on, as in `{"react": true}`. */
function wordsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (inner === true ? [key] : wordsIn(inner)));
}

const bestFirst = (a: Scored, b: Scored) => b.score - a.score;
const clamp = (value: number, least: number, most: number) => Math.min(Math.max(Math.floor(value), least), most);
