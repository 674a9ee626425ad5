import "./search.css";
import type { SearchHit } from "../../../src/routes/api-types.ts";
import { Filter, Marked, pathHref, type Query, Time, useApi, withQuery } from "../kit/index.ts";
import { useTyped } from "../kit/use-typed.ts";
import { anchorOf } from "../markdown/parse.ts";
import { Badges } from "../read/badges.tsx";

const TYPING_PAUSE_MS = 90;

export type Search = Partial<Record<"q" | "type" | "tag" | "folder", string>>;

/** The hits for what has been typed so far. `loading` holds until they are those of the latest letter. */
export function useHits(search: Search, limit: number): Query<SearchHit[]> {
  const wanted = withQuery("/api/search", { ...search, limit, typing: 1 });
  const url = useTyped(wanted, TYPING_PAUSE_MS);
  const query = useApi<SearchHit[]>(url, { keep: true });
  return { ...query, loading: query.loading || url !== wanted };
}

export function Filters({ search, onChange }: { search: Search; onChange: (change: Record<string, string>) => void }) {
  const { types = [], tags = [], folders = [] } = useApi<Record<string, string[]>>("/api/filters").data ?? {};
  return (
    <>
      <Filter label="Type" any="Any type" options={types} value={search.type} onChange={(type) => onChange({ type })} />
      <Filter label="Tag" any="Any tag" options={tags} value={search.tag} onChange={(tag) => onChange({ tag })} />
      <Filter
        label="Folder"
        any="Any folder"
        options={folders}
        value={search.folder}
        onChange={(folder) => onChange({ folder })}
      />
    </>
  );
}

/** Where a hit leads: to the heading that it was found under. */
export function hrefOf({ path, heading, title }: SearchHit): string {
  return pathHref(path) + (heading && heading !== title ? `#${anchorOf(heading)}` : "");
}

export function Hit({ hit, words }: { hit: SearchHit; words: string }) {
  // A passage is Markdown. Its marks would only be noise on one line.
  const text = (hit.snippet || hit.description)
    .replace(/^(…?)[-*|] /, "$1")
    .replace(/ [-*] (?=[[*`\p{Lu}])/gu, " · ")
    .replace(/\[\^[^\]]*\]:?/g, "")
    .replace(/(?<![\w[])\[([^[\]]*)\](?:\([^)]*(?:\)|$))?/g, "$1")
    .replace(/\*\*|```\w*|`|\[\[|\]\]|\|?(?: ?:?-{3,}:? ?\|)+/g, "")
    .replace(/(?: \|)+ /g, " · ");
  return (
    <>
      <span class="row tight">
        <span class="title">
          <Marked text={hit.title} query={words} />
        </span>
        <Badges concept={hit} stale={hit.stale} brief />
      </span>
      <span class="clamp hit-text">
        <Marked text={text} query={words} />
      </span>
      <span class="fine truncate">
        {hit.path}
        {hit.heading && ` › ${hit.heading}`} · <Time at={hit.date} />
      </span>
    </>
  );
}
