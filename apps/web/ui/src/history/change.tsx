import { plural } from "@librarian/base/text";
import type { Committed } from "@librarian/bundle";
import { MoonStar, Undo2 } from "lucide-preact";
import type { ChangePage as Change } from "../../../src/routes/api-types.ts";
import {
  actorName,
  Button,
  Confirm,
  DiffList,
  FileDiff,
  Loaded,
  Notice,
  Page,
  Paged,
  post,
  Time,
  toast,
  useApi,
  useSession,
  withQuery,
} from "../kit/index.ts";
import { signingIn } from "../kit/state/session.ts";

/** One change at its own address. */
export function ChangePage({ id }: { id: string }) {
  const query = useApi<Change>(withQuery("/api/change", { id }));
  const { data } = query;
  return (
    <Page
      title={data?.summary ?? "Change"}
      crumbs={[
        { title: "Memory", href: "/read" },
        { title: "Changes", href: "/changes" },
      ]}
      lead={
        data && (
          <>
            {actorName(data.actor)} · <Time at={data.at} /> · <span class="mono">{data.id}</span>
          </>
        )
      }
    >
      <Loaded query={query}>
        {(change) => (
          <>
            <Undo change={change} />
            <DiffList edits={change.edits} linked={({ after }) => after !== null} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** A change's diff and its undo, inside another page. With `path`, the diff is that of one concept. */
export function ChangeDiff({ id, path, movedFrom }: { id: string; path?: string; movedFrom?: string }) {
  const query = useApi<Change>(withQuery("/api/change", { id }));
  return (
    <Loaded query={query}>
      {(change) => (
        <div class="stack diff-list">
          <Paged items={path ? editsOf(change, path, movedFrom) : change.edits} step={10}>
            {(shown) =>
              shown.map((edit) => <FileDiff key={edit.path} {...edit} linked={!path && edit.after !== null} />)
            }
          </Paged>
          <Undo change={change} />
        </div>
      )}
    </Loaded>
  );
}

/** A change's edit of one concept. One that moved is compared with its text under the old name. */
function editsOf({ edits }: Change, path: string, movedFrom = path): Change["edits"] {
  const before = edits.find((edit) => edit.path === movedFrom)?.before ?? null;
  return edits.filter((edit) => edit.path === path).map((edit) => ({ ...edit, before }));
}

/** The way to reverse a change, or why there is none. */
function Undo({ change: { id, summary, fileCount, follows, proposal, undoneBy, movedOn } }: { change: Change }) {
  const { signedIn } = useSession();
  const undo = async (): Promise<void> => toast("Undone.", (await post<Committed>("/api/undo", { id })).warnings);
  if (undoneBy) {
    return (
      <Notice icon={Undo2}>
        This change <a href={`/changes/${undoneBy}`}>was undone</a>.
      </Notice>
    );
  }
  if (proposal) {
    return (
      <Notice icon={MoonStar}>
        This change belongs to <a href={`/dreams/${proposal}`}>a proposal</a>, which is where it is rolled back.
      </Notice>
    );
  }
  return (
    <div class="row">
      {signedIn ? (
        <Confirm
          title="Undo this change?"
          confirm="Undo"
          tone="danger"
          button={{ small: true, icon: Undo2, disabled: movedOn.length > 0 }}
          onConfirm={undo}
        >
          <p>
            <strong>{summary}</strong>
          </p>
          <p>
            It is reversed in {plural(fileCount, "file")}, and later edits of other words stay.{" "}
            {follows && "The note that this change filed is taken back too. "}
            The undo is a change of its own, so it can be undone in turn.
          </p>
        </Confirm>
      ) : (
        <Button small icon={Undo2} onClick={() => signingIn.set(true)}>
          Sign in to undo
        </Button>
      )}
      {movedOn.length > 0 && (
        <span class="fine grow">
          {movedOn.length === 1 ? `${movedOn[0]} has` : `${plural(movedOn.length, "file")} have`} changed since. Undo
          the later changes first.
        </span>
      )}
    </div>
  );
}
