import "./history.css";
import { plural } from "@librarian/base/text";
import { Bot, ChevronDown, ChevronRight, GitCommitHorizontal, User } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { HistoryEntry } from "../../../src/routes/api-types.ts";
import { actorName, Badge, Button, Empty, Loaded, More, Time, useApi, withQuery } from "../kit/index.ts";
import { ChangeDiff } from "./change.tsx";

const PAGE = 30;

interface ChangesProps {
  path?: string;
  /** What to offer while there are none. */
  whenEmpty: ComponentChildren;
}

/** Committed changes, newest first, a page at a time: all of them, or those of one concept. */
export function Changes(props: ChangesProps) {
  return <Pages key={props.path} {...props} />;
}

function Pages({ path, whenEmpty }: ChangesProps) {
  // The last id of each page that was left for an older one.
  const [passed, setPassed] = useState<string[]>([]);
  const before = passed.at(-1);
  const query = useApi<HistoryEntry[]>(withQuery("/api/history", { path, before, limit: PAGE + 1 }));
  return (
    <Loaded query={query}>
      {(entries) => {
        const last = entries.length > PAGE ? entries[PAGE - 1] : undefined;
        return entries.length === 0 && !before ? (
          <Empty icon={GitCommitHorizontal} title="No changes yet">
            <p>
              Whatever is written through Librarian shows here with its diff, and can be undone. Edits made in another
              editor are not recorded.
            </p>
            {whenEmpty}
          </Empty>
        ) : (
          <>
            {before && <More onClick={() => setPassed(passed.slice(0, -1))}>Show newer changes</More>}
            <ol class="timeline">
              {entries.slice(0, PAGE).map((entry, at) => (
                <Entry key={entry.id} entry={entry} first={at === 0 && !before && path !== undefined} />
              ))}
            </ol>
            {last && <More onClick={() => setPassed([...passed, last.id])}>Show older changes</More>}
          </>
        );
      }}
    </Loaded>
  );
}

function Entry({ entry, first }: { entry: HistoryEntry; first: boolean }) {
  const [open, setOpen] = useState(first);
  const Icon = entry.actor.startsWith("human:") ? User : Bot;
  const files = entry.fileCount === 1 ? entry.files[0]?.path : plural(entry.fileCount, "file");
  return (
    <li>
      <span class="timeline-mark">
        <Icon size={15} />
      </span>
      <div class="stack grow">
        <div class="timeline-head">
          <div class="grow">
            <a class="title" href={`/changes/${entry.id}`}>
              {entry.summary}
            </a>{" "}
            {entry.undoneBy && <Badge>Undone</Badge>} {entry.proposal && <Badge tone="accent">Proposal</Badge>}
            <p class="fine">
              {actorName(entry.actor)} · <Time at={entry.at} /> · {files}
            </p>
          </div>
          <Button
            small
            tone="quiet"
            icon={open ? ChevronDown : ChevronRight}
            pressed={open}
            onClick={() => setOpen(!open)}
          >
            Diff
          </Button>
        </div>
        {open && <ChangeDiff id={entry.id} path={entry.path} movedFrom={entry.movedFrom} />}
      </div>
    </li>
  );
}
