import { fieldOf, instantOf, listOf, textOf } from "./field-values.ts";
import { type Fields, readFrontmatter } from "./frontmatter.ts";
import { MAX_TAG_LEVELS, MAX_TAGS } from "./limits.ts";
import { outline } from "./outline.ts";

/** A way in which a file departs from OKF. Errors make a bundle non-conformant; the file is still read. */
export interface Problem {
  severity: "error" | "warning";
  line: number;
  message: string;
  /** Set where the problem has a remedy of its own. An `unreadable` file cannot be opened, or not as the text it holds. */
  kind?: "untyped" | "conflict" | "too-deep" | "windows-1252" | "unreadable";
}

/** What is wrong with a concept's fields. `head` is the text of its frontmatter, and `tags` the tags that were read. */
export function fieldProblems(fields: Fields, head: string, tags: string[]): Problem[] {
  const problems: Problem[] = [];
  const report = (severity: Problem["severity"], key: string, message: string, kind?: Problem["kind"]): void => {
    const at = head.split(/\r\n|\r|\n/).findIndex((line) => line.startsWith(`${key}:`));
    problems.push({ severity, line: Math.max(at, 0) + 1, message, ...(kind && { kind }) });
  };
  if (Array.isArray(fields.type)) report("error", "type", "`type` is a list. OKF wants one type, as text.");
  else if (!textOf(fields.type)) report("error", "type", "No `type`. OKF wants one, such as `type: Fact`.", "untyped");
  for (const key of Object.keys(fields)) {
    if (key !== key.toLowerCase() && /^(?:type|title|description|tags|status)$/i.test(key)) {
      report("warning", key, `OKF wants \`${key}\` in lower case.`);
    }
  }
  if (typeof fields.tags === "string") report("warning", "tags", "OKF wants `tags` as a list, such as `[a, b]`.");
  if (tags.length > MAX_TAGS) {
    report("warning", "tags", `Filters use only the first ${MAX_TAGS} of its ${tags.length} tags. Remove some.`);
  }
  if (tags.some((tag) => tag.split("/").length > MAX_TAG_LEVELS)) {
    report("warning", "tags", `A tag has over ${MAX_TAG_LEVELS} levels, and filters skip the deeper ones. Shorten it.`);
  }
  if (fields.stale_after && !instantOf(fields.stale_after)) {
    report("warning", "stale_after", "`stale_after` is ignored. OKF wants an instant, such as 2027-01-31T00:00:00Z.");
  }
  const unnamed = listOf(fields.sources).findIndex((source) => !textOf(fieldOf(source, "resource") ?? source));
  if (unnamed >= 0) {
    report(
      "warning",
      "sources",
      `Source ${unnamed + 1} has no \`resource\`. OKF wants a URL, a path or a scope there.`,
    );
  }
  return problems;
}

/** The first conflict that Git left in a text. Markers that stand wholly inside code are an example, and do not count. */
export function conflictProblem(text: string, bodyStart: number): Problem | undefined {
  if (!text.includes("<<<<<<<")) return undefined;
  const markers = [...text.matchAll(/^(?:<{7}|>{7})(?: .*)?$/gm)];
  const opening = markers.find(([marker]) => marker.startsWith("<"));
  if (!opening || !markers.some((marker) => marker[0].startsWith(">") && marker.index > opening.index))
    return undefined;
  const { code } = outline(text, bodyStart);
  let block = 0;
  const outsideCode = markers.find(({ index }) => {
    while ((code[block]?.[1] ?? Infinity) <= index) block++;
    return index < (code[block]?.[0] ?? Infinity);
  });
  if (!outsideCode) return undefined;
  const message =
    "It holds Git's conflict markers. Keep the right lines and delete the markers; fence an example as code.";
  return { severity: "error", line: lineAt(text, outsideCode.index), message, kind: "conflict" };
}

/** What is wrong with an `index.md` or a `log.md`. */
export function reservedFileProblems(text: string, path: string): Problem[] {
  const conflict = conflictProblem(text, 0);
  if (conflict) return [conflict];
  return path.endsWith("/log.md") ? logProblems(text) : indexProblems(text, path);
}

function indexProblems(text: string, path: string): Problem[] {
  const { block, fields } = readFrontmatter(text);
  const isAllowed = path === "/index.md" && Object.keys(fields).every((key) => key === "okf_version");
  if (!block || isAllowed) return [];
  const message =
    "OKF allows no frontmatter in an index.md, except `okf_version` in the top one. Move it to a concept.";
  return [{ severity: "error", line: 1, message }];
}

function logProblems(text: string): Problem[] {
  const isDay = (heading: string): boolean => /^\d{4}-\d\d-\d\d$/.test(heading) && instantOf(heading) !== undefined;
  const wrong = text.matchAll(/^##[ \t]+(\S*)/gm).find(([, heading = ""]) => !isDay(heading));
  if (!wrong) return [];
  const message = "OKF wants each `##` heading of a log to be a day, such as `## 2026-03-03`.";
  return [{ severity: "error", line: lineAt(text, wrong.index), message }];
}

/** The line, from 1, at an offset. The -1 of a text that was not found gives line 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, Math.max(offset, 0)).split(/\r\n|\r|\n/).length;
}
