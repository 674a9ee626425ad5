/** What the review routes send. The browser app imports these types, so this file holds nothing else. */
import type { ProposalEdit, ProposalHeader } from "@librarian/bundle/proposals";

/** A proposal without its files. */
export type ProposalBrief = Omit<ProposalHeader, "paths" | "signals" | "basis" | "waiting"> & { editCount: number };

/** A proposal with one page of its files. The files of a group follow one another. */
export interface ReviewPage extends ProposalBrief {
  files: ReviewFile[];
  /** How many files match the filter, on all pages. */
  matching: number;
  groupCount: number;
  /** The files that have changed since. */
  stale: string[];
  /** The groups of those files, and how many files they hold. */
  blockedGroups: string[];
  blockedCount: number;
  /** The first few concepts that it takes away although others link to them. */
  leftLinks: { path: string; group: string; from: string[] }[];
}

export interface ReviewFile extends Pick<ProposalEdit, "path" | "action" | "summary" | "beforeHash" | "afterHash"> {
  group: string;
  groupSize: number;
  /** It has changed since. */
  stale: boolean;
  /** A file of its group has changed since. */
  blocked: boolean;
  /** In bytes. `null` is absent. */
  beforeSize: number | null;
  afterSize: number | null;
  /** Left out for a large file, and for one that is not text. */
  texts?: FileTexts;
  isConcept: boolean;
  /** Whether it is known not to be text. A large file is looked at only when its texts are asked for. */
  isBinary: boolean;
}

export interface FileTexts {
  before: string | null;
  after: string | null;
}
