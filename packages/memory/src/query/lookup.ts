import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import type { Waiting } from "@librarian/base/jobs";
import { within } from "@librarian/base/jobs";
import { page, pageWithHint, withHint } from "@librarian/base/paging";
import {
  CHARS_PER_HIT,
  conceptPage,
  type Entry,
  isReserved,
  printHits,
  type Selection,
  trustLabels,
} from "@librarian/bundle";
import type { CombinedNotes } from "@librarian/bundle/team";
import { meaningNote } from "@librarian/search";
import { joinLines } from "../input.ts";
import type { Reply } from "../types.ts";

/** A `KnowledgeBase` will do too. */
type Notes = Pick<CombinedNotes, "read" | "readFile" | "search" | "staleness" | "problem">;

export interface SearchRequest extends Selection {
  query: string;
  limit?: number;
}

export interface SearchReply extends Reply {
  hits: (Pick<Entry, "path" | "title" | "type" | "date" | "trust" | "status"> & {
    heading: string;
    passage: string;
    stale: string[];
  })[];
}

export interface ReadReply extends Reply {
  path: string;
  content: string;
  /** The offset of the next page, if there is one. */
  next?: number;
}

/** Waits for something that needs the index, which is slow only while a very large bundle is first read. */
export async function waitForIndex<T>(work: Promise<T>, { deadline }: Waiting): Promise<T> {
  const result = await within(work, { deadline: deadline && Math.max(deadline, Date.now() + 1000) });
  if (result === undefined) throw new UserError("The bundle is still being indexed. Make the same call again shortly.");
  return result;
}

/** Searches the bundle and prints the hits as numbered passages. It calls no worker. */
export async function search(notes: Notes, request: SearchRequest, waiting: Waiting = {}): Promise<SearchReply> {
  const { query, limit = 8, ...selection } = request;
  const { hits, meaning, filtered } = await waitForIndex(
    notes.search({ text: query, limit, withReserved: true, ...selection }),
    waiting,
  );
  const listed = printHits(hits, query, Math.max(limit, 4) * CHARS_PER_HIT);
  return {
    text: joinLines(
      listed || `Nothing matches. Try other words${filtered ? ", or no filter" : ""}.`,
      meaningNote(meaning),
      notes.problem,
    ),
    hits: hits.map(({ path, title, type, date, trust, status, heading, passage, stale }) => {
      return { path, title, type, date, trust, status, heading, passage, stale };
    }),
  };
}

/**
 * One page of a concept, or of one of its sections. `index.md` and `log.md` can be read too. Secrets are masked, unless
 * a person reads it `asItIs`.
 */
export async function read(
  notes: Notes,
  request: { path: string; heading?: string; offset?: number; asItIs?: boolean },
  waiting: Waiting = {},
): Promise<ReadReply> {
  const { path, offset, asItIs } = request;
  if (isReserved(`/${path}`)) {
    const bytes = notes.readFile(path);
    if (!bytes) throw new UserError(`There is no ${path}. An empty memory_search lists concepts.`, "not-found");
    const whole = readText(bytes);
    const content = asItIs ? withHint(page(whole, offset), offset) : pageWithHint(whole, offset);
    return { text: content, path, content };
  }
  const concept = notes.read(path);
  if (!concept) {
    const similar = await within(notes.search({ text: path.replace(/\.md$/i, ""), limit: 3 }), waiting);
    const nearest = similar?.hits.map((hit) => hit.path).join(", ");
    const remedy = nearest ? `The nearest are ${nearest}.` : "Find it with memory_search.";
    throw new UserError(`There is no concept ${path}. ${remedy}`, "not-found");
  }
  const { printed, text: content, next } = conceptPage(concept, request);
  const text = `${concept.path} (${trustLabels(concept, notes.staleness(concept))})\n\n${printed}`;
  return { text, path: concept.path, content, next };
}
