import { oneLine } from "@librarian/base/text";
import { type Fields, readFrontmatter } from "./frontmatter.ts";
import { printFields } from "./frontmatter-edit.ts";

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
  /** `human-reviewed` holds only while the review is not older than the last change. */
  trust: "unverified" | "machine-confirmed" | "human-reviewed";
  /** When the content last changed: `generated.at`, else OKF 0.1's `timestamp`. */
  changedAt?: string;
  staleAfter?: string;
  /** The repository that the concept is about. */
  project?: string;
}

/** A way in which a file departs from OKF. Errors make a bundle non-conformant; the file is still read. */
export interface Problem {
  severity: "error" | "warning";
  line: number;
  message: string;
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
  const byLowerCaseKey = new Map(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value]));
  const bodyStart = block?.bodyStart ?? 0;
  const problems: Problem[] = [];
  if (error) {
    const message = `The frontmatter cannot be read: ${error.message}. Correct it; a value that holds ": " needs quotes.`;
    problems.push({ severity: "error", line: error.line, message });
  } else if (block) {
    problems.push(...fieldProblems(fields, text.slice(0, bodyStart)));
  } else {
    const message = /^---\w/.test(text)
      ? "Frontmatter in another language is never run. OKF wants YAML between two `---` lines, with a `type`."
      : "No frontmatter. OKF wants YAML between two `---` lines, with a `type`.";
    problems.push({ severity: "error", line: 1, message });
  }
  return {
    frontmatter: fields,
    meta: readMeta(byLowerCaseKey, path),
    body: text.slice(bodyStart),
    bodyStart,
    problems,
  };
}

/** The text of a new concept. */
export function printConcept(frontmatter: Fields, body: string): string {
  const text = body.replace(/^(?:\r?\n)+/, "");
  const finalBreak = text === "" || text.endsWith("\n") ? "" : "\n";
  return `---\n${printFields(frontmatter)}---\n\n${text}${finalBreak}`;
}

/** An instant as OKF files hold it: UTC, to the second. */
export function instant(date: Date): string {
  return date.toISOString().replace(/\.\d+Z$/, "Z");
}

/** A value that may be one item or a list of them, as a list. */
export function listOf(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

function readMeta(fields: Map<string, unknown>, path: string): Meta {
  const changedAt = dateOf(fieldOf(fields.get("generated"), "at")) ?? dateOf(fields.get("timestamp"));
  const status = textOf(fields.get("status")).toLowerCase();
  return {
    types: listOf(fields.get("type")).map(textOf).filter(Boolean),
    title: textOf(fields.get("title")) || path.slice(path.lastIndexOf("/") + 1).replace(/\.md$/i, ""),
    description: textOf(fields.get("description")),
    tags: namesOf(fields.get("tags")).map((tag) => tag.replace(/^#/, "")),
    aliases: namesOf(fields.get("aliases")),
    status: status === "draft" || status === "deprecated" ? status : "stable",
    trust: trustOf(listOf(fields.get("verified")), changedAt),
    changedAt,
    staleAfter: dateOf(fields.get("stale_after")),
    project: textOf(fields.get("project")) || undefined,
  };
}

/** The items of a list, or of text such as `a, b` or `#a #b`. */
function namesOf(value: unknown): string[] {
  const items = typeof value === "string" ? value.split(/,|\s(?=#)/) : listOf(value);
  return items.map(textOf).filter(Boolean);
}

function trustOf(reviews: unknown[], changedAt: string | undefined): Meta["trust"] {
  const current = reviews.filter((review) => !changedAt || (dateOf(fieldOf(review, "at")) ?? "") >= changedAt);
  const reviewers = current.map((review) => textOf(fieldOf(review, "by"))).filter(Boolean);
  if (reviewers.some((by) => by.startsWith("human:"))) return "human-reviewed";
  return reviewers.length > 0 ? "machine-confirmed" : "unverified";
}

function fieldProblems(fields: Fields, head: string): Problem[] {
  const problems: Problem[] = [];
  const report = (severity: Problem["severity"], key: string, message: string): void => {
    const at = head.split(/\r\n|\r|\n/).findIndex((line) => line.startsWith(`${key}:`));
    problems.push({ severity, line: Math.max(at, 0) + 1, message });
  };
  if (Array.isArray(fields.type)) report("error", "type", "`type` is a list. OKF wants one type, as text.");
  else if (!textOf(fields.type)) report("error", "type", "No `type`. OKF wants one, such as `type: Fact`.");
  for (const key of Object.keys(fields)) {
    if (key !== key.toLowerCase() && /^(?:type|title|description|tags|status)$/i.test(key)) {
      report("warning", key, `OKF wants \`${key}\` in lower case.`);
    }
  }
  if (typeof fields.tags === "string") report("warning", "tags", "OKF wants `tags` as a list, such as `[a, b]`.");
  if (fields.stale_after && !dateOf(fields.stale_after)) {
    report("warning", "stale_after", "`stale_after` is ignored. OKF wants an instant, such as 2027-01-31T00:00:00Z.");
  }
  return problems;
}

function fieldOf(value: unknown, key: string): unknown {
  return typeof value === "object" && value !== null ? (value as Fields)[key] : undefined;
}

function textOf(value: unknown): string {
  return value === undefined || typeof value === "object" ? "" : oneLine(String(value));
}

/** Only ISO dates count: 01/02/2026 is a different day in different countries. One without an offset is UTC. */
function dateOf(value: unknown): string | undefined {
  const text = textOf(value).replace(" ", "T");
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return undefined;
  const time = Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
  return Number.isNaN(time) ? undefined : instant(new Date(time));
}
