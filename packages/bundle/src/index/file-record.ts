import { readdirSync, type Stats } from "node:fs";
import { messageOf } from "@librarian/base/errors";
import { signatureOf } from "@librarian/base/files";
import { forIndex } from "@librarian/base/model-text";
import { findSecrets, type Secret } from "@librarian/base/secrets/find";
import { inlineTags, listOf, outline, type Problem } from "@librarian/okf";
import { type CountedDocument, countWords, type SearchDocument, type TermCounter } from "@librarian/search";
import { loadConcept, loadReservedProse, toEntry } from "../concept.ts";
import { type LinkTarget, linksIn, linkTarget } from "../links.ts";
import { isConceptPath, isInboxNote, isReserved, locate, statOf } from "../paths.ts";
import { maskedConcept } from "../print/masked.ts";
import { type Citation, citationsOf } from "../sources.ts";
import { withDocFields } from "../team/docs.ts";
import type { Team } from "../team/team.ts";
import type { Concept, Entry } from "../types.ts";
import { toDocument } from "./document.ts";

/** What multiplies the score of a file that Git ignores and that has no type. */
const IGNORED_WEIGHT = 0.3;

/**
 * A larger file's words are counted as it is read, so that they hold up no search. Those of the others are counted as
 * they are written, which evens out the work of the two threads.
 */
const COUNTED_EARLY_BYTES = 100_000;

/** Status names this many secrets of one file. */
const MAX_LISTED_SECRETS = 20;

/** All that the index takes from one file. It is plain data, so another thread can make it. */
export interface FileRecord {
  path: string;
  /** Undefined where there is no file to record. */
  signature?: string;
  problems: Problem[];
  /** Undefined for a file that is neither a readable concept nor an `index.md` or `log.md` with prose. */
  concept?: ConceptRecord;
}

export interface ConceptRecord {
  entry: Entry;
  document: SearchDocument | CountedDocument;
  links: LinkTarget[];
  citations: Citation[];
}

/** Reads a file for the index. It never throws: a failure is returned in `problems`. Give `team` for a checkout. */
export function readForIndex(root: string, path: string, counter: TermCounter, team?: Team): FileRecord {
  const stat = statIfAllowed(root + path);
  let concept: Concept | null = null;
  try {
    // A symbolic link to a file in the bundle is skipped, since its target is indexed under its own name.
    if (stat && locate(root, path) === path) {
      // A folder is listed only so that an unreadable one is reported.
      if (stat.isDirectory()) readdirSync(root + path);
      else if (isConceptPath(path)) concept = loadConcept(root, path, stat);
      else if (isReserved(path)) concept = loadReservedProse(root, path);
    }
  } catch (error) {
    const severity = stat?.isSymbolicLink() ? "warning" : "error";
    const problem: Problem = { severity, line: 1, message: messageOf(error), kind: "unreadable" };
    return { path, signature: signatureOf(stat), problems: [problem] };
  }
  const signature = stat?.isDirectory() ? undefined : signatureOf(stat);
  if (!concept) return { path, signature, problems: [] };
  if (team) concept = withDocFields(team, concept);
  const secrets = findSecrets(concept.text);
  // The index holds no secret, so no passage, snippet or title that is cut from it can give part of one away.
  const indexed = secrets.length > 0 ? maskedConcept(concept, forIndex) : concept;
  const problems = [...concept.problems, ...secrets.slice(0, MAX_LISTED_SECRETS).map(secretWarning)];
  return { path, signature, problems, concept: toConceptRecord(indexed, counter) };
}

function secretWarning({ name, line }: Secret): Problem {
  return { severity: "warning", line, message: `Holds a secret (${name}). It stays in the file, masked for models.` };
}

/** The record of a file that Git ignores. Unless it is a typed concept, it is searched and no more. */
export function asIgnored(record: FileRecord): FileRecord {
  const { concept } = record;
  if (concept?.entry.type) return record;
  if (!concept) return { ...record, problems: [] };
  const entry: Entry = { ...concept.entry, ignored: true };
  const document = { ...concept.document, weight: IGNORED_WEIGHT };
  return { ...record, problems: [], concept: { entry, document, links: [], citations: [] } };
}

/** A file's metadata, or undefined when the file is absent or access is denied. */
export function statIfAllowed(file: string): Stats | undefined {
  try {
    return statOf(file);
  } catch {
    return undefined;
  }
}

function toConceptRecord(concept: Concept, counter: TermCounter): ConceptRecord {
  const { path, type, text, bodyStart } = concept;
  const { headings, prose } = outline(text, bodyStart);
  // A raw note, a book's page or a server's description of a tool may hold anything that looks like a link.
  const isRaw = isInboxNote(concept) || /^(?:book text|mcp tools)$/i.test(type);
  const replaced = listOf(concept.frontmatter.replaces).map((old) => ({ kind: "field" as const, target: String(old) }));
  const links = (isRaw ? replaced : linksIn(text, bodyStart, prose)).flatMap((link) => linkTarget(link, path) ?? []);
  const tagged = isRaw ? concept : { ...concept, tags: [...new Set([...concept.tags, ...inlineTags(text, prose)])] };
  const document = toDocument(tagged, headings);
  return {
    entry: toEntry(tagged),
    document: concept.size > COUNTED_EARLY_BYTES ? countWords(document, counter) : document,
    links,
    citations: citationsOf(concept.frontmatter),
  };
}
