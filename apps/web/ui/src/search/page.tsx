import { plural } from "@librarian/base/text";
import { SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import { Box, Button, Empty, Loaded, More, Page, SearchBox, useParams } from "../kit/index.ts";
import { NewNote } from "../read/actions/new-note.tsx";
import { Filters, Hit, hrefOf, useHits } from "./hits.tsx";

const STEP = 25;
const MOST = 500;

export function SearchPage() {
  const [{ q = "", type, tag, folder }, set] = useParams();
  const [limit, setLimit] = useState(STEP);
  const search = { q, type, tag, folder };
  const isFiltered = Boolean(type || tag || folder);
  const query = useHits(search, limit);
  return (
    <Page title="Search">
      <search class="row">
        <SearchBox label="Search the memory" value={q} onChange={(value) => set({ q: value })} />
        <Filters search={search} onChange={set} />
      </search>
      <Loaded query={query}>
        {(hits) =>
          hits.length === 0 ? (
            <Empty icon={SearchX} title={q.trim() || isFiltered ? "Nothing matches" : "There is nothing to search yet"}>
              {q.trim() && <p>Try other words{isFiltered ? ", or take a filter off" : ""}.</p>}
              <div class="row">
                {isFiltered && (
                  <Button onClick={() => set({ type: "", tag: "", folder: "" })}>Clear the filters</Button>
                )}
                <NewNote title={q} folder={folder} />
              </div>
            </Empty>
          ) : (
            <Box
              title={q.trim() ? `${hits.length >= limit ? "The best " : ""}${plural(hits.length, "result")}` : "Newest"}
            >
              <ul class="list">
                {hits.map((hit) => (
                  <li key={hit.path}>
                    <a class="hit grow" href={hrefOf(hit)}>
                      <Hit hit={hit} words={q} />
                    </a>
                  </li>
                ))}
              </ul>
              {hits.length >= limit && limit < MOST && <More onClick={() => setLimit(limit + STEP)}>Show more</More>}
            </Box>
          )
        }
      </Loaded>
    </Page>
  );
}
