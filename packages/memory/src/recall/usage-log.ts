import { Database } from "bun:sqlite";
import { existsSync, rmSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { privateFile } from "@librarian/base/private-files";
import { isDamaged, STATE, stateFolder } from "@librarian/bundle/read-only";
import type { Item } from "./types.ts";

const FILE = "usage.sqlite";
const VERSION = 1;
/** The log keeps this many of the newest injected notes. The counts are kept for good. */
const MAX_ROWS = 10_000;
const BUSY_MS = 300;
/** The same brief within this time is one event that two hooks have reported. */
const SAME_EVENT_MS = 5000;

// A brief has a row of its own, with an empty path. `held` is 1 until the conversation loses the text to compaction.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS injections (
    id INTEGER PRIMARY KEY, at INTEGER, conversation TEXT, client TEXT, project TEXT, moment TEXT,
    path TEXT, version TEXT, held INTEGER);
  CREATE INDEX IF NOT EXISTS injections_by_conversation ON injections (conversation, path);
  CREATE TABLE IF NOT EXISTS counts (path TEXT PRIMARY KEY, given INTEGER, read INTEGER) WITHOUT ROWID;
  PRAGMA user_version = ${VERSION}`;

/** When and where notes are given. It holds none of the conversation's text. */
export interface Occasion {
  conversation: string;
  client: string;
  project?: string;
  moment: "start" | "prompt" | "failure" | "edit";
}

export interface LoggedInjection extends Omit<Occasion, "conversation"> {
  at: string;
  paths: string[];
}

/** How often a note was given by a hook, and read by an agent. */
export interface NoteUsage {
  path: string;
  given: number;
  read: number;
}

/** Records, and returns, those of the items that the conversation does not hold yet. Two hooks never both get one. */
export function claimItems(root: string, occasion: Occasion, items: Item[]): Item[] {
  if (items.length === 0) return [];
  return write(root, (db) => {
    const fresh = items.filter((item) => !isHeld(db, occasion, item));
    record(db, occasion, fresh);
    return fresh;
  });
}

/** Whether the conversation was given a brief, and has not been compacted since. */
export function holdsBrief(root: string, occasion: Occasion): boolean {
  const select = "SELECT 1 FROM injections WHERE conversation = ? AND path = '' AND held LIMIT 1";
  return readRows(root, (db) => db.query(select).all(idOf(occasion))).length > 0;
}

/**
 * Records a brief. Returns false when another hook has just done so for the same event. At any start but a `resume`,
 * the conversation holds nothing that it was given before.
 */
export function claimBrief(root: string, occasion: Occasion, source: string, text: string, pins: Item[]): boolean {
  const conversation = idOf(occasion);
  // Masks differ from one process to the next.
  const brief = { path: "", version: sha256(source + text.replace(/\[MASKED-\w+\]/g, "")) };
  return write(root, (db) => {
    const last = db
      .query<{ version: string; at: number }, [string]>(
        "SELECT version, at FROM injections WHERE conversation = ? ORDER BY id DESC LIMIT 1",
      )
      .get(conversation);
    if (last?.version === brief.version && Date.now() - last.at < SAME_EVENT_MS) return false;
    if (source !== "resume") db.run("UPDATE injections SET held = 0 WHERE conversation = ?", [conversation]);
    record(db, occasion, [...pins, brief]);
    return true;
  });
}

/** Counts that an agent read a note. A read never fails for want of being counted. */
export function countRead(root: string, path: string): void {
  try {
    write(root, (db) =>
      db.run("INSERT INTO counts VALUES (?, 0, 1) ON CONFLICT DO UPDATE SET read = read + 1", [path]),
    );
  } catch {}
}

/** Adds a note's counts to each of the notes that took its place. */
export function moveCounts(root: string, from: string, successors: string[]): void {
  const add = `INSERT INTO counts SELECT ?, given, read FROM counts WHERE path = ?
    ON CONFLICT DO UPDATE SET given = given + excluded.given, read = read + excluded.read`;
  write(root, (db) => {
    for (const path of successors) db.run(add, [path, from]);
    db.run("DELETE FROM counts WHERE path = ?", [from]);
  });
}

/** The counts of every note that was ever given or read, or of one. The most used come first. */
export function noteUsage(root: string, path?: string): NoteUsage[] {
  const select = "SELECT * FROM counts WHERE ?1 IS NULL OR path = ?1 ORDER BY given + read DESC, path";
  return readRows(root, (db) => db.query<NoteUsage, [string | null]>(select).all(path ?? null));
}

/** The latest injections that gave a note, newest first. */
export function recentInjections(root: string, limit = 50): LoggedInjection[] {
  type Row = Omit<Occasion, "conversation" | "project"> & { at: number; project: string | null; paths: string };
  const select = `SELECT at, client, project, moment, json_group_array(path) AS paths FROM injections
    WHERE path != '' GROUP BY at, conversation, moment ORDER BY max(id) DESC LIMIT ?`;
  return readRows(root, (db) => db.query<Row, [number]>(select).all(limit)).map((row) => ({
    ...row,
    at: new Date(row.at).toISOString(),
    project: row.project ?? undefined,
    paths: JSON.parse(row.paths),
  }));
}

/** Removes every trace of the notes whose paths are to be forgotten. */
export function purgeUsage(root: string, isForgotten: (path: string) => boolean): void {
  if (!existsSync(fileIn(root))) return;
  write(root, (db) => {
    const select = "SELECT path FROM counts UNION SELECT path FROM injections WHERE path != ''";
    const logged = db.query<{ path: string }, []>(select).all();
    for (const path of logged.map((row) => row.path).filter(isForgotten)) {
      db.run("DELETE FROM injections WHERE path = ?", [path]);
      db.run("DELETE FROM counts WHERE path = ?", [path]);
    }
  });
}

function isHeld(db: Database, occasion: Occasion, { path, version }: Pick<Item, "path" | "version">): boolean {
  const select = "SELECT 1 FROM injections WHERE conversation = ? AND path = ? AND version = ? AND held";
  return db.query(select).get(idOf(occasion), path, version) !== null;
}

function record(db: Database, occasion: Occasion, items: Pick<Item, "path" | "version">[]): void {
  const { client, project = null, moment } = occasion;
  const shared = [Date.now(), idOf(occasion), client, project, moment];
  for (const { path, version } of items) {
    db.run("INSERT INTO injections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 1)", [...shared, path, version]);
    if (path) db.run("INSERT INTO counts VALUES (?, 1, 0) ON CONFLICT DO UPDATE SET given = given + 1", [path]);
  }
  db.run("DELETE FROM injections WHERE id <= (SELECT max(id) FROM injections) - ?", [MAX_ROWS]);
}

function idOf({ conversation }: Occasion): string {
  return sha256(conversation).slice(0, 16);
}

/** A log that is missing or cannot be read has no rows: a note's page and status must not fail for it. */
function readRows<Row>(root: string, select: (db: Database) => Row[]): Row[] {
  try {
    return existsSync(fileIn(root)) ? withLog(root, select) : [];
  } catch {
    return [];
  }
}

function write<T>(root: string, work: (db: Database) => T): T {
  return withLog(root, (db) => db.transaction(() => work(db)).immediate());
}

/** Opens the log for one piece of work. A damaged log holds nothing worth keeping, so it is started afresh. */
function withLog<T>(root: string, work: (db: Database) => T, mayReplace = true): T {
  stateFolder(root);
  const db = new Database(privateFile(fileIn(root)));
  try {
    db.run(`PRAGMA busy_timeout = ${BUSY_MS}; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON`);
    const [[version] = []] = db.query("PRAGMA user_version").values();
    if (Number(version) > VERSION)
      throw new UserError(`${fileIn(root)} was written by a later Librarian. Update this one.`);
    if (version !== VERSION) db.run(SCHEMA);
    return work(db);
  } catch (error) {
    if (!mayReplace || !isDamaged(error)) throw error;
  } finally {
    db.close();
  }
  rmSync(fileIn(root), { force: true });
  return withLog(root, work, false);
}

function fileIn(root: string): string {
  return `${root}${STATE}/${FILE}`;
}
