import type { Database } from "bun:sqlite";
import { contentTerms } from "@librarian/search";
import { sentencesOf } from "../sentences.ts";
import type { Place, Turn } from "../types.ts";

const MAX_TERMS = 64;
/** How much more a turn of the caller's project counts. */
const OWN_PROJECT_WEIGHT = 1.5;
/** A sentence says the same as another when they share this much of the shorter one's terms, and at least three. */
const SAME_SHARE = 0.6;
const MIN_SHARED = 3;
const COMPARED_TURNS = 200;

export interface TurnQuery {
  query: string;
  limit: number;
  /** Favoured, or with `onlyProject` required. */
  project?: string;
  onlyProject?: boolean;
  /** The first and the last instant. */
  period?: [string, string];
}

type StoredTurn = Turn & { id: number; transcript: string };

/** The best turns for some words, or the newest for none. A text that one client and project repeat is given once. */
export function findTurns(db: Database, { query, limit, project, onlyProject, period }: TurnQuery): Turn[] {
  const match = matchAny(query);
  if (!match && query.trim()) return [];
  const [first, last] = period ?? ["0000", "9999"];
  const wanted = `role != 'fix' AND at BETWEEN $first AND $last ${onlyProject ? "AND project IS $project" : ""}`;
  const sql = match
    ? `SELECT turns.id FROM words JOIN turns ON turns.id = words.rowid WHERE words MATCH $match AND ${wanted}
       ORDER BY bm25(words) * iif(project IS $project, ${OWN_PROJECT_WEIGHT}, 1), at DESC LIMIT $rows`
    : `SELECT id FROM turns WHERE ${wanted} ORDER BY at DESC LIMIT $rows`;
  // A bound is given to the second, and a turn's time to the millisecond.
  const bounds = { first: first.replace(/Z$/, ""), last };
  const values = { match, ...bounds, project: project ?? null, rows: limit * 10 };
  const ids = db.query<{ id: number }, typeof values>(sql).all(values);
  const turns = ids.flatMap(({ id }) => db.query<Turn, [number]>("SELECT * FROM turns WHERE id = ?").all(id));
  const distinct = Map.groupBy(turns, ({ client, project, text }) => `${client} ${project} ${text}`).values();
  return [...distinct.flatMap((repeats) => repeats.slice(0, 1)).take(limit)].map(withoutRowFields);
}

/** A turn, with up to `count` turns on each side of it. */
export function turnsAround(
  db: Database,
  path: string,
  count: number,
): { before: Turn[]; turn: Turn; after: Turn[] } | undefined {
  const turn = db.query<StoredTurn, [string]>("SELECT * FROM turns WHERE path = ? ORDER BY id DESC").get(path);
  if (!turn) return undefined;
  const beside = (side: string): Turn[] =>
    db
      .query<Turn, [string, number]>(
        `SELECT * FROM turns WHERE transcript = ? AND role != 'fix' AND ${side} LIMIT ${count}`,
      )
      .all(turn.transcript, turn.id);
  return { before: beside("id < ? ORDER BY id DESC").reverse(), turn, after: beside("id > ? ORDER BY id") };
}

/** The last turn in a project, or outside any project in a folder. `session` is the one that asks, and does not count. */
export function lastTurn(db: Database, { folder, project }: Place, session = ""): Turn | undefined {
  const here = project ? "project = ?" : "project IS NULL AND folder = ?";
  const sql = `SELECT turns.* FROM turns CROSS JOIN transcripts ON name = transcript
    WHERE ${here} AND role != 'fix' AND session IS NOT ? ORDER BY at DESC, id DESC LIMIT 1`;
  return db.query<Turn, [string, string]>(sql).get(project ?? folder, session) ?? undefined;
}

/** The paths of the turns that say what a sentence says, in mostly the same words. */
export function turnsSaying(db: Database, sentence: string): string[] {
  const wanted = contentTerms(sentence);
  if (wanted.size < MIN_SHARED) return [];
  const sql = `SELECT path, text FROM turns WHERE id IN
    (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank LIMIT ${COMPARED_TURNS})`;
  const saysIt = (other: string): boolean => {
    const terms = contentTerms(other);
    const shared = wanted.intersection(terms).size;
    return shared >= MIN_SHARED && shared >= SAME_SHARE * Math.min(wanted.size, terms.size);
  };
  const candidates = db.query<Pick<Turn, "path" | "text">, [string]>(sql).all(matchAny(sentence));
  return candidates.filter(({ text }) => sentencesOf(text).some(saysIt)).map(({ path }) => path);
}

export function countsOf(db: Database): { transcripts: number; turns: number; problems: string[] } {
  const count = (rows: string): number =>
    db.query<{ n: number }, []>(`SELECT count(*) AS n FROM ${rows}`).get()?.n ?? 0;
  const problems = db
    .query<{ name: string; problem: string }, []>("SELECT name, problem FROM transcripts WHERE problem IS NOT NULL")
    .all();
  return {
    transcripts: count("(SELECT DISTINCT transcript FROM turns)"),
    turns: count("turns") - count("turns WHERE moment = 'fix'"),
    problems: problems.map(({ name, problem }) => `${name}: ${problem}`),
  };
}

/** An FTS5 query for any of a text's terms. A term holds no quotation mark. */
function matchAny(text: string): string {
  const quoted = contentTerms(text)
    .values()
    .take(MAX_TERMS)
    .map((term) => `"${term}"`);
  return [...quoted].join(" OR ");
}

function withoutRowFields({ path, client, folder, project, at, role, text, moment }: Turn): Turn {
  return { path, client, folder, project, at, role, text, moment };
}
