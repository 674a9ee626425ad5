import type { Database } from "bun:sqlite";
import { foldName, type LinkTarget, linkName, resolveLink } from "../links.ts";
import type { Entry, GraphLink } from "../types.ts";
import type { ConceptRecord } from "./file-record.ts";
import { SELECT_LINKS } from "./schema.ts";

type StoredLink = LinkTarget & Pick<GraphLink, "from" | "to">;

/** The links between concepts, each with the concept that it means as the bundle now stands. */
export class LinkTable {
  constructor(private readonly db: Database) {}

  /** Takes in a change that the `concepts` table already holds. A concept that was edited is in both lists. */
  update(dropped: Entry[], added: ConceptRecord[], createdOrDeleted: string[]): void {
    for (const { path } of dropped) {
      this.db.query("DELETE FROM links WHERE origin = ?").run(path);
      this.db.query("DELETE FROM aliases WHERE path = ?").run(path);
    }
    const entries = added.map(({ entry }) => entry);
    for (const { path, aliases } of entries) {
      for (const alias of aliases)
        this.db.query("INSERT OR IGNORE INTO aliases VALUES (?, ?)").run(foldName(alias), path);
    }

    const resolve = this.resolver();
    const relink = (link: StoredLink): void => {
      const sql = "UPDATE links SET resolved = ? WHERE origin = ? AND kind = ? AND target = ?";
      this.db.query(sql).run(resolve(link, link.from), link.from, link.kind, link.target);
    };
    for (const path of createdOrDeleted) {
      const mayMeanIt = (link: StoredLink): boolean =>
        link.to === path || resolveLink(link, link.from, [path]) !== null;
      this.linksNamed(linkName(path)).filter(mayMeanIt).forEach(relink);
    }
    const aliasNames = new Set([...dropped, ...entries].flatMap(({ aliases }) => aliases.map(linkName)));
    for (const name of aliasNames) this.linksNamed(name).forEach(relink);

    const insert = this.db.query("INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    for (const { entry, links } of added) {
      for (const link of links) {
        const { kind, target, fallback = null, optional = false, mayBeOutside = false } = link;
        insert.run(
          entry.path,
          kind,
          target,
          linkName(target),
          resolve(link, entry.path),
          fallback,
          optional,
          mayBeOutside,
        );
      }
    }
  }

  /** All links, or those out of and into one concept. */
  list(path?: string): GraphLink[] {
    const order = "ORDER BY origin, kind, target";
    if (path === undefined) return this.db.query<GraphLink, []>(`${SELECT_LINKS} ${order}`).all();
    return this.db.query<GraphLink, [string]>(`${SELECT_LINKS} AND (origin = ?1 OR resolved = ?1) ${order}`).all(path);
  }

  /** The paths of the concepts that have the same file name as a link's target, sorted. */
  namesakes(target: string): string[] {
    // With ORDER BY, this query takes six times as long.
    return this.paths("SELECT path FROM concepts WHERE name = ?", linkName(target)).sort();
  }

  /** The paths of the concepts that have a link's target as an alias. */
  aliased(target: string): string[] {
    return this.paths("SELECT path FROM aliases WHERE alias = ?", foldName(target));
  }

  /** Resolves links while the tables stay as they are, asking for each file name once. */
  private resolver(): (link: LinkTarget, from: string) => string | null {
    const known = new Map<string, string[]>();
    return (link, from) => {
      const namesakes = known.getOrInsertComputed(linkName(link.target), () => this.namesakes(link.target));
      return resolveLink(link, from, namesakes, link.kind === "wiki" ? this.aliased(link.target) : []);
    };
  }

  private linksNamed(name: string): StoredLink[] {
    const sql = `SELECT origin AS "from", resolved AS "to", target, kind, fallback FROM links WHERE name = ?`;
    return this.db.query<StoredLink, [string]>(sql).all(name);
  }

  private paths(sql: string, value: string): string[] {
    return this.db.query(sql).values(value).flat() as string[];
  }
}
