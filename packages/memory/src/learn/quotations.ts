import { oneLine } from "@librarian/base/text";
import { type Concept, isSameProject } from "@librarian/bundle";
import type { Excerpt } from "./types.ts";

/** `> "The words" (conversation:3fa9c1d2e4f5)` */
const QUOTATION = /^\s*>\s*["“](.+)["”]\s*\((conversation:[\da-f]{12})\)\s*$/;
/** Shorter words would be found in almost any turn. */
const MIN_CHARS = 10;

/** The quotations of past conversations in a text. */
export function quotationsIn(text: string): string[] {
  return text.split(/\r?\n/).flatMap((line) => QUOTATION.exec(line)?.[1] ?? []);
}

/** Why a concept that a worker wrote is no sound lesson. Undefined when it is one. `before` is its earlier text. */
export function faultOf(concept: Concept, before: string, excerpts: Excerpt[]): string | undefined {
  const oldLines = new Set(before.split(/\r?\n/));
  const added = concept.body.split(/\r?\n/).filter((line) => !oldLines.has(line));
  const quoted = added.filter((line) => /^\s*>\s*\S|conversation:[\da-f]/.test(line));
  const faults = quoted.length > 0 ? quoted.map((line) => faultOfLine(line, concept, excerpts)) : ["quotes no turn"];
  const fault = faults.find(Boolean);
  return fault && `${concept.path} ${fault}`;
}

function faultOfLine(line: string, { project }: Concept, excerpts: Excerpt[]): string | undefined {
  const [, words, path] = QUOTATION.exec(line) ?? [];
  if (!words) return 'has a quotation that is not one line of the form > "words" (turn)';
  const excerpt = excerpts.find((one) => one.path === path);
  const quoted = oneLine(words);
  if (!excerpt || !oneLine(excerpt.text).includes(quoted)) return `quotes words that are not in ${path}`;
  if (quoted.length < MIN_CHARS) return `quotes fewer than ${MIN_CHARS} characters`;
  const mayBeGlobal = excerpt.kind === "preference" && !project;
  if (mayBeGlobal || isSameProject(project, excerpt.project)) return undefined;
  return excerpt.project ? `must have the project ${excerpt.project}` : "must have no project";
}
