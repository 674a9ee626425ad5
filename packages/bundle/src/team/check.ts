import { readFileSync } from "node:fs";
import { readText } from "@librarian/base/encoding";
import { messageOf, UserError } from "@librarian/base/errors";
import { findSecrets } from "@librarian/base/secrets/find";
import { clip } from "@librarian/base/text";
import { lineAt, type Problem, reservedFileProblems } from "@librarian/okf";
import { loadConcept } from "../concept.ts";
import { foldName } from "../links.ts";
import { isConflictPath, isReserved, locate } from "../paths.ts";
import { citationsOf, Sources } from "../sources.ts";
import type { Checkout, Concept } from "../types.ts";
import { CONFIG_FILE, ConfigError } from "./config.ts";
import { makesUnreadable } from "./docs.ts";
import { References } from "./references.ts";
import { DocsGlob, Team } from "./team.ts";

export interface Finding extends Problem {
  /** From the repository's root, with no leading slash. */
  file: string;
}

export interface CheckReport {
  /** Whether no finding is an error. */
  ok: boolean;
  /** How many notes and docs were read. */
  files: number;
  findings: Finding[];
}

/** Checks a checkout's notes and docs from its files alone, and writes nothing. `strict` makes a stale note an error. */
export function checkRepository(checkout: Checkout, { strict = false, now = new Date() } = {}): CheckReport {
  let team: Team | undefined;
  try {
    team = Team.of(checkout);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return report(0, [{ file: CONFIG_FILE, ...fault(error.line, error.problem) }]);
  }
  if (!team) throw new UserError(`There is no ${CONFIG_FILE} in ${checkout.root}. Run \`librarian init\` there.`);

  const paths = team.files().sort();
  const findings: Finding[] = [];
  const record = (path: string, problems: Problem[]): void => {
    findings.push(...problems.map((problem) => ({ file: path.slice(1), ...problem })));
  };
  record(`/${CONFIG_FILE}`, unusedGlobs(team, paths));
  const concepts: Concept[] = [];
  for (const path of paths) {
    try {
      // A link to another file of the checkout is passed over.
      const concept = locate(checkout.root, path) === path ? loadConcept(checkout.root, path) : null;
      if (concept) concepts.push(concept);
    } catch (error) {
      record(path, [fault(1, messageOf(error))]);
    }
  }
  const aliased = (name: string): string[] =>
    concepts.filter(({ aliases }) => aliases.map(foldName).includes(foldName(name))).map(({ path }) => path);
  const references = new References(checkout.root, paths, aliased);
  const sources = new Sources(checkout.root, checkout, true);
  for (const concept of concepts) {
    const isNote = team.isNote(concept.path);
    const stale = staleProblems(concept, sources, references, now);
    record(concept.path, [
      ...formatProblems(concept, isNote),
      ...findSecrets(concept.text).map(({ name, line }) => fault(line, `It holds a secret (${name}). Take it out.`)),
      ...referenceProblems(concept, references, isNote),
      ...stale.map((problem): Problem => (strict ? { ...problem, severity: "error" } : problem)),
    ]);
  }
  return report(paths.length, findings);
}

/** A misspelt glob would leave its docs unchecked and unsearched without a word. */
function unusedGlobs({ checkout, config }: Team, paths: string[]): Problem[] {
  const text = readText(readFileSync(`${checkout.root}/${CONFIG_FILE}`));
  const unused = config.docs.filter((glob) => !glob.startsWith("!") && !paths.some(matcherOf(glob)));
  return unused.map((glob) => ({
    severity: "warning",
    line: lineAt(text, text.lastIndexOf(glob)),
    message: `The glob ${JSON.stringify(glob)} matches no Markdown file. Correct it, or take it out.`,
  }));
}

function matcherOf(pattern: string): (path: string) => boolean {
  const glob = new DocsGlob(pattern);
  return (path) => glob.matches(path.slice(1).normalize("NFC"));
}

/** A doc is only read, so it needs no frontmatter and no `type`. Nor does a README among the notes. */
function formatProblems({ path, text, problems }: Concept, isNote: boolean): Problem[] {
  const unreadable = problems.filter(makesUnreadable);
  if (!isNote || /\/readme\.md$/i.test(path)) return unreadable;
  if (isReserved(path)) return reservedFileProblems(text, path).filter(({ kind }) => kind === "conflict");
  if (!isConflictPath(path)) return problems;
  return [fault(1, "It is a conflicting copy. Merge it into the first, then delete it."), ...problems];
}

/** In a doc, only a relative link to Markdown is a fault: a site's generator may give meaning to any other. */
function referenceProblems(concept: Concept, references: References, isNote: boolean): Problem[] {
  const dead = references.deadIn(concept).filter(({ target }) => isNote || /^[^/].*\.md$/i.test(target));
  return dead.map(({ kind, target, offset }) =>
    fault(lineAt(concept.text, offset), `The ${kind} ${clip(target, 200)} leads to nothing in this repository.`),
  );
}

function staleProblems(concept: Concept, sources: Sources, references: References, now: Date): Problem[] {
  if (concept.status === "deprecated") return [];
  const gone = references.missingSources(concept).map((resource) => `its source ${resource} is gone`);
  const reasons = new Set([...sources.staleReasons(concept, citationsOf(concept.frontmatter), now), ...gone]);
  return [...reasons].map((reason) => {
    const named = /its source (.*?)(?: has changed| is gone)?$/s.exec(reason)?.[1] ?? "stale_after";
    const line = lineAt(concept.text, concept.text.indexOf(named));
    return { severity: "warning", line, message: `It may be stale: ${reason}.` };
  });
}

function report(files: number, findings: Finding[]): CheckReport {
  const sorted = findings.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  return { ok: findings.every(({ severity }) => severity !== "error"), files, findings: sorted };
}

function fault(line: number, message: string): Problem {
  return { severity: "error", line, message };
}
