import { localDay } from "@librarian/base/day";
import { forModel } from "@librarian/base/model-text";
import { PAGE_CHARS, type Page, page } from "@librarian/base/paging";
import { clip } from "@librarian/base/text";
import { findHeading, outline } from "@librarian/okf";
import { isConflictPath, isInboxNote } from "../paths.ts";
import { isRepoPath } from "../team/repo-paths.ts";
import type { Concept, Entry } from "../types.ts";
import { maskedConcept } from "./masked.ts";

const OWNERS = { personal: "personal", team: "team note", docs: "repository doc" };

/** A concept's date, and whatever bears on trusting it: `2026-07-01, human-reviewed`. */
export function trustLabels(entry: Entry, stale: string[]): string {
  const { path, date, trust, status, project, owner, otherVersions } = entry;
  const marks = [
    owner && OWNERS[owner],
    localDay(date),
    trust !== "unverified" && trust,
    status !== "stable" && status,
    isInboxNote(entry) && (entry.correction ? "waiting correction, not yet carried out" : "not yet filed"),
    isConflictPath(path) && "conflicting copy",
    entry.unmerged && "unresolved Git conflict",
    entry.unknownEncoding && "not UTF-8, read as Windows-1252: save it as UTF-8",
    !isRepoPath(path) && project && `project ${clip(project, 60)}`,
    otherVersions && `other versions: ${clip(otherVersions.join(" "), 300)}`,
    stale.length > 0 && `possibly stale: ${clip(stale.join("; "), 300)}`,
  ];
  return marks.filter(Boolean).join(", ");
}

export interface ConceptPage extends Page {
  /** The page, followed by a hint on how to read the rest. */
  printed: string;
}

export interface PageRequest {
  heading?: string;
  offset?: number;
  /** For a person: secrets are not masked. */
  asItIs?: boolean;
}

/** One page of a concept's file, or of one heading's section. */
export function conceptPage(stored: Concept, { heading, offset = 0, asItIs }: PageRequest): ConceptPage {
  const concept = asItIs ? stored : maskedConcept(stored, forModel);
  const long = concept.text.length > PAGE_CHARS && offset === 0;
  const headings = heading || long ? outline(concept.text, concept.bodyStart).headings : [];
  const section = heading ? findHeading(headings, heading) : undefined;
  const part = page(concept.text.slice(section?.start, section?.end), offset);
  if (part.next === undefined) return { ...part, printed: part.text };
  const later = section ? [] : headings.filter(({ start }) => start >= (part.next ?? 0)).map(({ text }) => text);
  const jump = later.length > 0 ? ` Or ask for a heading: ${clip(later.join(" | "), 600)}` : "";
  const hint = `[Characters ${offset} to ${part.next} of ${part.total}. Continue with offset ${part.next}.${jump}]`;
  return { ...part, printed: `${part.text}\n${hint}` };
}
