import { Database } from "bun:sqlite";
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { namesIn } from "@librarian/base/files";
import type { Env } from "../types.ts";
import { namedFolder } from "./locate.ts";

/** What a run does not share with the profile: wherever Hermes records a conversation, and the other profiles. */
const NOT_SHARED = /^(state\.db.*|sessions|logs|memories|checkpoints|pastes|spawn-trees|profiles)$/;
/** Shared even before they exist, so that one run's login, lock or download serves the next. */
const ALWAYS_SHARED = ["auth.json", "auth.lock", ".update_check", "models_dev_cache.json", "context_length_cache.yaml"];

/**
 * Hermes cannot be told to keep no record, so each run gets a home in `scratch` that links to the rest of the profile.
 * The folder above it links to Hermes's root in the same way, because a profile borrows logins from there.
 */
export function redirectHome(scratch: string, root: string, profile: string): Env {
  const isNamed = basename(dirname(profile)) === "profiles";
  const home = namedFolder(scratch, isNamed ? basename(profile) : "librarian");
  mkdirSync(home, { recursive: true });
  linkContents(isNamed ? dirname(dirname(profile)) : root, scratch);
  linkContents(profile, home);
  return { HERMES_HOME: home };
}

function linkContents(folder: string, links: string): void {
  for (const name of new Set([...namesIn(folder), ...ALWAYS_SHARED])) {
    if (!NOT_SHARED.test(name)) symlinkSync(join(folder, name), join(links, name));
  }
}

/** Deletes the logs, the dumps of failed requests and the workers' sessions. A session that a person held there stays. */
export function eraseConversations(profile: string): void {
  const sessions = join(profile, "sessions");
  const dumps = namesIn(sessions).filter((name) => name.startsWith("request_dump_"));
  for (const name of dumps) rmSync(join(sessions, name), { force: true });
  rmSync(join(profile, "logs"), { recursive: true, force: true });
  const database = join(profile, "state.db");
  try {
    if (existsSync(database)) eraseSessions(database);
  } catch {
    // Another process is using the database. The next worker tries again.
  }
}

function eraseSessions(path: string): void {
  using db = new Database(path, { readwrite: true });
  const workers = "SELECT id FROM sessions WHERE source = 'librarian'";
  if (!db.query(workers).get()) return;
  const names = (sql: string) =>
    db
      .query<{ name: string }, []>(sql)
      .all()
      .map(({ name }) => name);
  const tables = names(
    "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'session_id'",
  );
  const indexes = names("SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE%fts5%'");
  db.run("PRAGMA secure_delete = ON");
  db.transaction(() => {
    for (const table of tables) db.run(`DELETE FROM "${table}" WHERE session_id IN (${workers})`);
    db.run(`DELETE FROM sessions WHERE id IN (${workers})`);
    // A full-text index keeps the words of deleted rows until it is rebuilt.
    for (const index of indexes) db.run(`INSERT INTO "${index}"("${index}") VALUES ('rebuild')`);
  })();
  db.run("VACUUM");
  db.run("PRAGMA wal_checkpoint(TRUNCATE)");
}
