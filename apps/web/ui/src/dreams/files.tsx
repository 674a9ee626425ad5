import { plural } from "@librarian/base/text";
import type { ReviewFile, ReviewPage } from "../../../src/dreams/review-types.ts";
import { LayoutChoice } from "../diff/file-diff.tsx";
import { Badge, Button, count, SearchBox, useParams, useSession } from "../kit/index.ts";
import { ProposedFile } from "./file.tsx";
import type { Selection } from "./selection.ts";

export const FILES_A_PAGE = 25;

/** One page of a proposal's files. While it is pending and has several groups, each can be ticked. */
export function Files({ proposal, selection, offset }: { proposal: ReviewPage; selection: Selection; offset: number }) {
  const { files, editCount, groupCount, matching, status, blockedCount } = proposal;
  const [{ filter }, set] = useParams();
  const choosing = useSession().signedIn && status === "pending" && groupCount > 1;
  const allTicked = selection.fileCount === editCount - blockedCount;
  const turn = (by: number) => (): void => set({ from: String(Math.max(0, offset + by) || "") });
  const toDiff = (file: ReviewFile) => <ProposedFile key={file.path} proposal={proposal} file={file} />;
  return (
    <div class="stack diff-list">
      <div class="row">
        <div class="row files-title">
          <h2>{plural(editCount, "file")} changed</h2>
          {choosing && groupCount < editCount && <span class="muted">in {count(groupCount)} groups</span>}
        </div>
        {editCount > FILES_A_PAGE && (
          <SearchBox label="Filter files" value={filter} onChange={(value) => set({ filter: value, from: "" })} />
        )}
        {choosing && (
          <Button small onClick={() => selection.setAll(!allTicked)}>
            {allTicked ? "Untick all" : "Tick all"}
          </Button>
        )}
        <LayoutChoice />
      </div>
      {matching === 0 && filter && <p class="muted">No file's path holds “{filter}”.</p>}
      {choosing
        ? [...Map.groupBy(files, ({ group }) => group)].map(([group, members]) => (
            <section key={group} class="stack group">
              <GroupTick file={members[0] as ReviewFile} selection={selection} />
              {members.map(toDiff)}
            </section>
          ))
        : files.map(toDiff)}
      {(offset > 0 || matching > FILES_A_PAGE) && (
        <nav class="row" aria-label="Pages of files">
          <Button small disabled={offset === 0} onClick={turn(-FILES_A_PAGE)}>
            Previous
          </Button>
          <span class="muted">
            {count(Math.min(offset + 1, matching))} to {count(Math.min(offset + files.length, matching))} of{" "}
            {count(matching)}
          </span>
          <Button small disabled={offset + FILES_A_PAGE >= matching} onClick={turn(FILES_A_PAGE)}>
            Next
          </Button>
        </nav>
      )}
    </div>
  );
}

function GroupTick({ file, selection }: { file: ReviewFile; selection: Selection }) {
  const { path, groupSize, blocked } = file;
  const nameStart = path.lastIndexOf("/") + 1;
  return (
    <label class="group-tick">
      <input type="checkbox" checked={selection.has(file)} disabled={blocked} onChange={() => selection.toggle(file)} />
      <span>
        <span class="unseen">{path.slice(0, nameStart)}</span>
        <strong>{path.slice(nameStart)}</strong>
        {groupSize > 1 && <span class="muted"> and {plural(groupSize - 1, "other file")}, which land together</span>}
      </span>
      {blocked && <Badge tone="warn">Cannot be applied</Badge>}
    </label>
  );
}
