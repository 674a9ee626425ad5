import { posix } from "node:path";
import { ifEncodable } from "@librarian/base/encoding";
import { clip, oneLine, plural } from "@librarian/base/text";
import { escapeHtml, markdownLink, toHref } from "@librarian/okf";
import { isInbox } from "../paths.ts";
import type { Edit } from "../types.ts";
import type { ConceptEdit } from "./concept-edits.ts";
import { addToLog, removeFromLog } from "./log-file.ts";

/** A line of the log names at most this many concepts. */
const NAMED_CONCEPTS = 3;

/**
 * The edit, if any, that records a change in `log.md`. `replacedWording` holds the index entries that a person wrote
 * and the change replaces. They are logged because history does not keep `index.md`.
 */
export function logEdits(
  root: string,
  date: string,
  summary: string,
  concepts: ConceptEdit[],
  replacedWording: Map<string, string>,
): Edit[] {
  const lines = concepts.flatMap((concept) => (concept.summary ? [logLine([concept], concept.summary)] : []));
  if (lines.length === 0) lines.push(logLine(concepts, summary));
  for (const [path, words] of replacedWording) lines.push(`**Update** The index entry of \`${path}\` was: ${words}`);
  // A log whose encoding cannot hold the entry goes without it, and status says so.
  return ifEncodable(() => addToLog(root, date, lines)) ?? [];
}

/**
 * The edit, if any, that removes every entry of `log.md` that names one of the paths. `summaries` are those of the
 * changes that touched them, whose entries may count a concept among their "others" without naming it.
 */
export function forgetInLog(root: string, paths: string[], summaries: string[]): Edit[] {
  const spellings = paths.flatMap((path) => [path, posix.relative("/", path)]);
  const mentions = spellings.flatMap((path) => [`\`${path}\``, `(${toHref(path)})`]);
  const unnamed = [...new Set(summaries.map(escapeHtml))].flatMap((summary) => [
    ` other: ${summary}`,
    ` others: ${summary}`,
  ]);
  return removeFromLog(root, [...mentions, ...unnamed].map(oneLine));
}

function logLine(concepts: ConceptEdit[], summary: string): string {
  const names = concepts.slice(0, NAMED_CONCEPTS).map(mentionOf);
  if (concepts.length > NAMED_CONCEPTS) names.push(`and ${plural(concepts.length - NAMED_CONCEPTS, "other")}`);
  const labels = [...new Set(concepts.map(labelOf))];
  const label = labels.length === 1 ? labels[0] : "Update";
  const subject = names.length > 0 ? `${names.join(", ")}: ` : "";
  return `**${label}** ${subject}${clip(oneLine(summary), 500)}`;
}

function labelOf({ before, after }: ConceptEdit): string {
  if (!before) return "Creation";
  if (!after) return "Deletion";
  return after.status === "deprecated" && before.status !== "deprecated" ? "Deprecation" : "Update";
}

/** A link to the concept. A deleted concept or an inbox note gets only its path, since a link to it would break. */
function mentionOf({ path, after }: ConceptEdit): string {
  return after && !isInbox(path) ? markdownLink(clip(after.title, 200), path) : `\`${path}\``;
}
