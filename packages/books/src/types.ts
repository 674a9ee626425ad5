import type { KnowledgeBase, SearchResults } from "@librarian/bundle";
import type { OutlineEntry, Progress } from "./pdf/types.ts";

export type { OutlineEntry, Progress };

export interface LibraryOptions {
  bundle: KnowledgeBase;
  /** The command line that runs `extract-main.ts`. */
  extractor: string[];
  /** Who adds and removes, as OKF names actors: `librarian/1.0.0`. */
  actor: string;
  /** What `~` stands for at the start of a PDF's path. */
  home?: string;
}

/** What the library knows of a book without reading its pages. */
export interface Book {
  /** The name of its concept without `.md`. */
  id: string;
  /** Its concept in the bundle. */
  path: string;
  title: string;
  /** The name of the PDF that it was last added from. */
  file: string;
  /** Of the PDF's bytes. */
  sha256: string;
  pages: number;
  chapters: number;
  shelf?: string;
  /** Where the last reading ended. */
  lastPage?: number;
  /** When it was added. */
  date: string;
}

export interface Page {
  /** Its position in the PDF, from 1. */
  number: number;
  /** The number printed on it, when that differs. */
  label?: string;
  /** Empty when the page holds no text. */
  text: string;
}

/** A page with the chapter, and the section, that it is in. */
export interface PlacedPage extends Page {
  chapter?: string;
}

/** A stretch of pages whose printed numbers count up. */
export interface LabelRange {
  from: number;
  to: number;
  first: string;
  last: string;
}

export interface Contents {
  book: Book;
  outline: (OutlineEntry & { label?: string })[];
  labels: LabelRange[];
  /** The pages that hold no text. */
  blank: number[];
}

export interface Reading {
  book: Book;
  pages: PlacedPage[];
  /** The last page that was asked for, or the book's last if that is sooner. `pages` may end before it. */
  until: number;
}

export interface BookQuery {
  query: string;
  bookId?: string;
  shelf?: string;
  limit?: number;
}

export interface BookHit {
  book: Book;
  page: number;
  label?: string;
  chapter?: string;
  /** The passage, on one line. */
  text: string;
}

export interface BookResults {
  hits: BookHit[];
  meaning: SearchResults["meaning"];
  /** With no hits under a filter: whether books outside it match. */
  elsewhere: boolean;
}

export interface AddOptions {
  /** "" takes a book off its shelf. When absent, a book that is already there stays on its shelf. */
  shelf?: string;
  progress?: Progress;
  /** Ends the reading of the PDF. Nothing is then stored. */
  signal?: AbortSignal;
}

/** What reading a book again from its PDF did. */
export interface Reread {
  book: Book;
  /** The change, which `undo` takes back. Absent when this version had read the book already. */
  change?: string;
  /** The pages whose text changed. */
  changed: number[];
  /** The pages on which stored words stay, though the PDF reads otherwise. */
  kept: number[];
  /** Whether history had the book as it was added, which tells a correction from a misreading. */
  knowsCorrections: boolean;
  warnings: string[];
}

export interface Added {
  book: Book;
  /** `known`: the same bytes were there already. `updated`: they were, under another name or on another shelf. */
  outcome: "added" | "known" | "updated";
  blank: number[];
  /** What the person should know: damaged pages, redacted secrets, a failed Git commit. */
  warnings: string[];
}
