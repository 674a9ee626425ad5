import { INDEX_VERSION } from "@librarian/search";

/** Changes when these tables, or what is read from a file into them, do. */
const BUNDLE_INDEX_VERSION = 11;
/** The version in the name of the index's file. */
export const INDEX_FILE_VERSION = `${BUNDLE_INDEX_VERSION}.${INDEX_VERSION}`;

export const SCHEMA = `
  CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, signature TEXT) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS concepts (
    path TEXT PRIMARY KEY, name TEXT, folder TEXT, type TEXT, role TEXT, date TEXT, stale_after TEXT,
    labels TEXT, entry TEXT);
  CREATE INDEX IF NOT EXISTS concepts_by_name ON concepts (name, path);
  CREATE INDEX IF NOT EXISTS concepts_by_role ON concepts (role, path, folder, type);
  CREATE INDEX IF NOT EXISTS concepts_by_date ON concepts (date);
  CREATE INDEX IF NOT EXISTS concepts_by_expiry ON concepts (stale_after) WHERE stale_after IS NOT NULL;
  CREATE TABLE IF NOT EXISTS types (label TEXT, path TEXT, PRIMARY KEY (label, path)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS links (
    origin TEXT, kind TEXT, target TEXT, name TEXT, resolved TEXT, fallback TEXT, optional INTEGER, may_be_outside INTEGER,
    PRIMARY KEY (origin, kind, target)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS links_by_name ON links (name);
  CREATE INDEX IF NOT EXISTS links_by_resolved ON links (resolved);
  CREATE TABLE IF NOT EXISTS aliases (alias TEXT, path TEXT, PRIMARY KEY (alias, path)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS aliases_by_path ON aliases (path);
  CREATE TABLE IF NOT EXISTS problems (path TEXT, severity TEXT, line INTEGER, message TEXT, kind TEXT);
  CREATE INDEX IF NOT EXISTS problems_by_path ON problems (path);
  CREATE TABLE IF NOT EXISTS citations (path TEXT, resource TEXT, hash TEXT, project TEXT,
    PRIMARY KEY (path, resource)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS reserved (path TEXT PRIMARY KEY, date TEXT, entry TEXT);
  CREATE TABLE IF NOT EXISTS sweep (id INTEGER PRIMARY KEY, started INTEGER);
  CREATE TABLE IF NOT EXISTS fingerprint (id INTEGER PRIMARY KEY, value TEXT)`;

/** The condition that the folder of the path in a column holds a concept. */
function folderExists(column: string): string {
  const folder = `rtrim(${column}, replace(${column}, '/', ''))`;
  return `EXISTS (SELECT 1 FROM concepts WHERE path > ${folder} AND path < ${folder} || char(0x10ffff))`;
}

/** The start of a query whose rows are `GraphLink`s. It leaves out the links that mean no concept and need not. */
export const SELECT_LINKS = `SELECT origin AS "from", resolved AS "to", target, kind FROM links
  WHERE (+resolved IS NOT NULL OR (NOT optional
    AND (NOT may_be_outside OR ${folderExists("target")} OR ${folderExists("fallback")})))`;
