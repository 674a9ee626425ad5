import "./dreams.css";
import { plural } from "@librarian/base/text";
import type { DreamStatus } from "@librarian/memory/dreams";
import { Download, LoaderCircle, MoonStar, PencilLine, Plus, Sparkles, Upload, Wrench } from "lucide-preact";
import { useState } from "preact/hooks";
import {
  Button,
  download,
  Empty,
  Loaded,
  More,
  Notice,
  Page,
  ReadOnly,
  Time,
  useAction,
  useApi,
  useParams,
  useSession,
  type ViewProps,
} from "../kit/index.ts";
import { useStore } from "../kit/store.ts";
import { ask, asking, MODES, type Mode, RequestDialog } from "./requests.tsx";
import { Review } from "./review.tsx";
import { Scheduler } from "./scheduler.tsx";
import { type Brief, headline, kindOf, STATUSES } from "./status.tsx";

const PROPOSALS_A_PAGE = 15;

/** The newest proposal that waits, or the one at `/dreams/<id>`, beside the scheduler and the history. */
export function DreamsView({ rest }: ViewProps) {
  const { signedIn, backend, harnesses } = useSession();
  const [params, set] = useParams();
  const status = useApi<DreamStatus>("/api/dreams/status", { follows: "dreams", everyMs: 2000 });
  const request = useStore(asking);
  const pending = status.data?.pendingIds ?? [];
  const busy = Boolean(request.busy || status.data?.running);
  const shown = rest || pending[0];
  const others = pending.filter((id) => id !== shown);
  const mode = signedIn ? MODES.find((name) => name === params.new) : undefined;
  const open = (name: Mode) => (): void => set({ new: name });
  return (
    <Page
      wide
      title="Dreams"
      lead="Proposed edits wait here for your review."
      actions={<Actions held={!signedIn || busy} waiting={pending.length > 0} open={open} />}
    >
      <ReadOnly to="apply, reject or ask for proposals" />
      {request.error && (
        <Notice
          tone="bad"
          action={
            request.mode && (
              <Button small onClick={open(request.mode)}>
                Try again
              </Button>
            )
          }
        >
          {request.error}
        </Notice>
      )}
      {request.nothing && <Notice>Nothing was proposed. {request.nothing}</Notice>}
      <div class="dreams">
        <div class="stack">
          {others.length > 0 && (
            <Notice tone="good" icon={STATUSES.pending.icon}>
              <a href={`/dreams/${others[0]}`}>Another proposal</a> waits for your review
              {others.length > 1 && `, and ${others.length - 1} more after it`}.
            </Notice>
          )}
          {busy && (
            <Notice tone="accent">
              <span class="row" role="status">
                A proposal is being drafted. You can leave this page meanwhile. <LoaderCircle size={14} class="spin" />
              </span>
            </Notice>
          )}
          {shown ? (
            <Review key={shown} id={shown} />
          ) : (
            <Loaded query={status}>
              {() => (
                <div class="box">
                  <Empty icon={MoonStar} title="Nothing waits for your review">
                    <p>
                      A dream looks for duplicates, orphans, broken links and overgrown concepts, and proposes edits.
                      Nothing is written until you apply them.
                    </p>
                    {backend === "none" && (
                      <p>
                        Dreams and guided edits need {harnesses}: install one and run <code>librarian setup</code>.
                        Import and export work without.
                      </p>
                    )}
                  </Empty>
                </div>
              )}
            </Loaded>
          )}
        </div>
        <aside aria-label="Scheduler and history">
          <Loaded query={status}>{(data) => <Scheduler status={data} />}</Loaded>
          <History current={shown} />
        </aside>
      </div>
      {mode && <RequestDialog key={mode} mode={mode} onClose={() => set({ new: "" })} />}
    </Page>
  );
}

/** `held` is when no new proposal can be asked for. No dream starts while a proposal is `waiting`. */
function Actions({ held, waiting, open }: { held: boolean; waiting: boolean; open: (mode: Mode) => () => void }) {
  const noWorker = useSession().backend === "none";
  const save = useAction(() =>
    download("/api/bundle/export", `librarian-${new Date().toISOString().slice(0, 10)}.json`).catch((error) =>
      asking.set({ error: error.message }),
    ),
  );
  return (
    <>
      <Button icon={Download} busy={save.busy} onClick={save.run}>
        Export
      </Button>
      <Button icon={Upload} disabled={held} onClick={open("import")}>
        Import
      </Button>
      <Button icon={Plus} disabled={held || noWorker} onClick={open("add")}>
        Add
      </Button>
      <Button icon={PencilLine} disabled={held || noWorker} onClick={open("update")}>
        Update
      </Button>
      <Button icon={Wrench} disabled={held || noWorker} onClick={open("maintain")}>
        Maintain
      </Button>
      <Button
        tone="primary"
        icon={Sparkles}
        disabled={held || waiting || noWorker}
        onClick={() => ask("/api/dreams/propose")}
      >
        Dream now
      </Button>
    </>
  );
}

function History({ current }: { current?: string }) {
  const [limit, setLimit] = useState(PROPOSALS_A_PAGE);
  // One more than is shown tells whether there are more.
  const list = useApi<Brief[]>(`/api/dreams?brief=1&limit=${limit + 1}`, { follows: "dreams", keep: true });
  const row = (proposal: Brief) => {
    const { id, status, createdAt, editCount } = proposal;
    const { text, tone, icon: Icon } = STATUSES[status];
    return (
      <li key={id}>
        <a
          href={`/dreams/${id}`}
          class={tone}
          aria-current={id === current ? "true" : undefined}
          title={kindOf(proposal)}
        >
          <Icon size={16} />
          <span class="grow">
            <span class="clamp">{headline(proposal).title}</span>
            <span class="fine">
              {text} · {plural(editCount, "file")} · <Time at={createdAt} />
            </span>
          </span>
        </a>
      </li>
    );
  };
  return (
    <section>
      <h2>History</h2>
      <Loaded query={list}>
        {(proposals) => (
          <>
            {proposals.length === 0 && <p class="muted">No proposals yet.</p>}
            <ul class="proposals">{proposals.slice(0, limit).map(row)}</ul>
            {proposals.length > limit && <More onClick={() => setLimit(limit + PROPOSALS_A_PAGE)}>Show more</More>}
          </>
        )}
      </Loaded>
    </section>
  );
}
