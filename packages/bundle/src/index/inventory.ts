import type { Database } from "bun:sqlite";
import type { FileProblem, GraphLink, Inventory } from "../types.ts";
import { SELECT_LINKS } from "./schema.ts";

const SELECT_ORPHANS = `SELECT path FROM concepts WHERE role = 'note'
  AND NOT EXISTS (SELECT 1 FROM links WHERE resolved = path AND origin != path)
  AND NOT EXISTS (SELECT 1 FROM links WHERE origin = path AND +resolved != path) ORDER BY 1`;

/** Counts a bundle's concepts and links, and lists what needs attention, from the tables of its index. */
export function readInventory(db: Database): Inventory {
  const paths = (sql: string, ...values: string[]): string[] =>
    db
      .query(sql)
      .values(...values)
      .flat() as string[];
  const withRole = (role: string): string[] => paths("SELECT path FROM concepts WHERE role = ? ORDER BY 1", role);
  const countRows = (sql: string): number =>
    db.query<{ total: number }, []>(`SELECT count(*) AS total FROM (${sql})`).get()?.total ?? 0;
  const countBy = (column: string): Record<string, number> =>
    Object.fromEntries(db.query(`SELECT ${column}, count(*) FROM concepts GROUP BY 1 ORDER BY 2 DESC, 1`).values());

  const folders = countBy("folder");
  // A bundle's only note is not an orphan: there is nothing that it could link to.
  const hasSeveralNotes = countRows("SELECT 1 FROM concepts WHERE role = 'note' LIMIT 2") > 1;
  return {
    concepts: Object.values(folders).reduce((sum, concepts) => sum + concepts, 0),
    folders,
    types: countBy("type"),
    problems: db
      .query<FileProblem, []>("SELECT * FROM problems ORDER BY severity, path, line")
      .all()
      .map(({ kind, ...problem }) => (kind ? { ...problem, kind } : problem)),
    links: countRows("SELECT DISTINCT resolved, origin FROM links WHERE resolved != origin"),
    orphans: hasSeveralNotes ? paths(SELECT_ORPHANS) : [],
    brokenLinks: db.query<GraphLink, []>(`${SELECT_LINKS} AND resolved IS NULL ORDER BY origin, target`).all(),
    inbox: withRole("inbox"),
    conflicts: withRole("conflict"),
  };
}
