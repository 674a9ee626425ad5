import { plural } from "@librarian/base/text";
import { Folder, Search } from "lucide-preact";
import { useState } from "preact/hooks";
import type { FolderPage as Listing } from "../../../src/routes/api-types.ts";
import { Box, Button, count, Loaded, Markdown, More, Page, Paged, pathHref, useApi, withQuery } from "../kit/index.ts";
import { NewNote } from "./actions/new-note.tsx";
import { Cards, crumbsOf } from "./cards.tsx";

/** How many concepts are listed at first, and added by each click. */
const STEP = 50;

/** Loads a folder with its first concepts. `showMore` loads the next ones too. */
export function useFolder(path: string) {
  const [limit, setLimit] = useState(STEP);
  const query = useApi<Listing>(withQuery("/api/folder", { path, limit }), { keep: true });
  return { query, showMore: () => setLimit(limit + STEP) };
}

export function FolderPage({ path }: { path: string }) {
  const { query, showMore } = useFolder(path);
  return (
    <Page
      title={path.slice(path.lastIndexOf("/") + 1)}
      crumbs={crumbsOf(path)}
      lead={query.data && plural(query.data.total, "concept")}
      actions={
        <>
          <Button icon={Search} href={withQuery("/search", { folder: path })}>
            Search here
          </Button>
          <NewNote folder={path} />
        </>
      }
    >
      <Loaded query={query}>{(folder) => <Contents folder={folder} showMore={showMore} />}</Loaded>
    </Page>
  );
}

/** A folder's subfolders, its concepts and its `index.md`. */
export function Contents({ folder, showMore }: { folder: Listing; showMore: () => void }) {
  const left = folder.conceptCount - folder.concepts.length;
  const tile = ({ name, path, concepts }: Listing["folders"][number]) => (
    <li key={path}>
      <a href={pathHref(path)}>
        <Folder size={16} />
        <span class="truncate grow">{name}</span>
        <span class="fine">{count(concepts)}</span>
      </a>
    </li>
  );
  return (
    <>
      {folder.folders.length > 0 && (
        <Paged items={folder.folders} step={36}>
          {(shown) => (
            <ul class="folders" aria-label="Folders">
              {shown.map(tile)}
            </ul>
          )}
        </Paged>
      )}
      {folder.total > folder.conceptCount && (
        <Box title="Recently changed">
          <Cards cards={folder.newest} />
        </Box>
      )}
      {folder.concepts.length > 0 && (
        <Box title="In this folder">
          <Cards cards={folder.concepts} />
          {left > 0 && <More onClick={showMore}>Show more ({count(left)} left)</More>}
        </Box>
      )}
      {folder.index && (
        <details class="box fold">
          <summary>index.md</summary>
          <div class="box-body">
            <Markdown text={folder.index} from={`${folder.path.replace(/\/$/, "")}/index.md`} />
          </div>
        </details>
      )}
    </>
  );
}
