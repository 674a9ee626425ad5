import type { ConceptHit } from "../types.ts";
import { toRepoPath } from "./repo-paths.ts";

/** A folder that holds one version of a site's pages: `v2`, `1.4`, `2.x`, `version-3.0.1`, `latest`. */
const VERSION = /^(?:(?:v|version[-_]?)\d+(?:\.(?:\d+|x))*|\d+(?:\.(?:\d+|x))+|latest|next|stable|current)(?:-\w+)?$/i;

const { compare } = new Intl.Collator("en", { numeric: true });

/** Makes one hit of the versions of a page, where the best of them stood. It is the newest, and names the others. */
export function joinVersions(hits: ConceptHit[]): ConceptHit[] {
  const pages = Map.groupBy(hits, ({ path }) => pageOf(path));
  return hits.flatMap((hit) => {
    const ofPage = pages.get(pageOf(hit.path)) ?? [];
    const [newest, ...older] = [...new Set(ofPage.map(({ path }) => path))].sort(newestFirst);
    if (older.length === 0) return hit;
    if (hit !== ofPage[0]) return [];
    const shown = ofPage.find(({ path }) => path === newest) ?? hit;
    return { ...shown, score: hit.score, otherVersions: older.map(toRepoPath) };
  });
}

/** A path without its version. Docusaurus keeps the earlier versions of `docs/` in `versioned_docs/`. */
function pageOf(path: string): string {
  const names = path.split("/").filter((name) => !VERSION.test(name));
  return names.join("/").replace("/versioned_docs/", "/docs/");
}

/** A page with no version number is the current one. */
function newestFirst(a: string, b: string): number {
  const numberOf = (path: string): string => {
    const folder = path.split("/").find((name) => VERSION.test(name));
    return /\d.*/.exec(folder ?? "")?.[0] ?? String(Number.MAX_SAFE_INTEGER);
  };
  return compare(numberOf(b), numberOf(a));
}
