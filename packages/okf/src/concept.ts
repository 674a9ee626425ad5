import { fieldOf, instantOf, listOf, textOf } from "./field-values.ts";
import { type Fields, readFrontmatter } from "./frontmatter.ts";
import { printFields } from "./frontmatter-edit.ts";
import { isTooDeepToList } from "./index-file.ts";
import { MAX_INDEX_DEPTH } from "./limits.ts";
import { type Pin, pinOf } from "./pins.ts";
import { conflictProblem, fieldProblems, type Problem } from "./problems.ts";
import { contentHash } from "./reviews.ts";
import { sourceNamesOf } from "./sources.ts";

const DATE_KEYS = ["updated", "modified", "date", "created"];

/** What frontmatter says of a concept, read leniently: `Tags: a, b` counts as `tags: [a, b]`. */
export interface Meta {
  /** OKF wants exactly one; people write none or several. */
  types: string[];
  /** The `title`, else the file name. */
  title: string;
  description: string;
  tags: string[];
  /** Obsidian's other names for a note. */
  aliases: string[];
  status: "draft" | "stable" | "deprecated";
  /** A review counts while it is not older than the last change, and its `content_hash`, if it has one, fits. */
  trust: "unverified" | "machine-confirmed" | "human-reviewed";
  /** When the content last changed: `generated.at`, else OKF 0.1's `timestamp`. */
  changedAt?: string;
  /** The date that its author gave it: `updated`, else `modified`, `date` or `created`. */
  datedAt?: string;
  staleAfter?: string;
  /** The repository that the concept is about. */
  project?: string;
  pin?: Pin;
  /** The names of the files among its `sources`. */
  sourceNames?: string[];
  /** It holds Git's conflict markers. */
  unmerged?: boolean;
}

export interface ParsedConcept {
  frontmatter: Fields;
  meta: Meta;
  body: string;
  /** Where `body` starts in the file's text. */
  bodyStart: number;
  problems: Problem[];
}

/** Reads a concept's text. It never throws: what is wrong comes back in `problems`. */
export function parseConcept(text: string, path: string): ParsedConcept {
  const { block, fields, error } = readFrontmatter(text);
  const bodyStart = block?.bodyStart ?? 0;
  const body = text.slice(bodyStart);
  const meta = readMeta(fields, body, path);
  const problems: Problem[] = [];
  const conflict = conflictProblem(text, bodyStart);
  if (conflict) {
    meta.unmerged = true;
    problems.push(conflict);
  }
  if (error) {
    const message = `The frontmatter cannot be read: ${error.message}. Correct it; a value that holds ": " needs quotes.`;
    problems.push({ severity: "error", line: error.line, message });
  } else if (block) {
    problems.push(...fieldProblems(fields, text.slice(0, bodyStart), meta.tags));
  } else if (/^---\w/.test(text)) {
    const message =
      "Frontmatter in another language is never run. OKF wants YAML between two `---` lines, with a `type`.";
    problems.push({ severity: "error", line: 1, message });
  } else {
    const message = "No frontmatter. OKF wants YAML between two `---` lines, with a `type`.";
    problems.push({ severity: "error", line: 1, message, kind: "untyped" });
  }
  if (isTooDeepToList(path)) {
    const message = `It is over ${MAX_INDEX_DEPTH} folders deep, so no index.md lists it. Move it up.`;
    problems.push({ severity: "warning", line: 1, message, kind: "too-deep" });
  }
  return { frontmatter: fields, meta, body, bodyStart, problems };
}

/** The text of a new concept. */
export function printConcept(frontmatter: Fields, body: string): string {
  const text = body.replace(/^(?:\r?\n)+/, "");
  const finalBreak = text === "" || text.endsWith("\n") ? "" : "\n";
  return `---\n${printFields(frontmatter)}---\n\n${text}${finalBreak}`;
}

function readMeta(frontmatter: Fields, body: string, path: string): Meta {
  const fields = new Map(Object.entries(frontmatter).map(([key, value]) => [key.toLowerCase(), value]));
  const reviews = listOf(fields.get("verified"));
  const hash = reviews.length > 0 ? contentHash(frontmatter, body) : undefined;
  const reviewsOfThisText = reviews.filter((review) => (fieldOf(review, "content_hash") ?? hash) === hash);
  const changedAt = instantOf(fieldOf(fields.get("generated"), "at")) ?? instantOf(fields.get("timestamp"));
  const status = textOf(fields.get("status")).toLowerCase();
  const project = textOf(fields.get("project")) || undefined;
  return {
    types: listOf(fields.get("type")).map(textOf).filter(Boolean),
    title: textOf(fields.get("title")) || path.slice(path.lastIndexOf("/") + 1).replace(/\.md$/i, ""),
    description: textOf(fields.get("description")),
    tags: namesOf(fields.get("tags")).map((tag) => tag.replace(/^#/, "")),
    aliases: namesOf(fields.get("aliases")),
    status: status === "draft" || status === "deprecated" ? status : "stable",
    trust: trustOf(reviewsOfThisText, changedAt),
    changedAt,
    datedAt: DATE_KEYS.map((key) => instantOf(fields.get(key))).find(Boolean),
    staleAfter: instantOf(fields.get("stale_after")),
    project,
    pin: pinOf(frontmatter, project),
    sourceNames: sourceNamesOf(frontmatter),
  };
}

/** The items of a list, or of text such as `a, b` or `#a #b`. */
function namesOf(value: unknown): string[] {
  const items = typeof value === "string" ? value.split(/,|\s(?=#)/) : listOf(value);
  return items.map(textOf).filter(Boolean);
}

function trustOf(reviews: unknown[], changedAt: string | undefined): Meta["trust"] {
  const current = reviews.filter((review) => !changedAt || (instantOf(fieldOf(review, "at")) ?? "") >= changedAt);
  const reviewers = current.map((review) => textOf(fieldOf(review, "by"))).filter(Boolean);
  if (reviewers.some((by) => by.startsWith("human:"))) return "human-reviewed";
  return reviewers.length > 0 ? "machine-confirmed" : "unverified";
}
