import "./dreams.css";
import { plural } from "@librarian/base/text";
// A macro runs at build time, so the browser gets the titles without the code that finds harnesses.
import { backendTitles } from "@librarian/harness/backends" with { type: "macro" };
import type { DreamStatus } from "@librarian/memory/dreams";
import { Download, LoaderCircle, MoonStar, PencilLine, Plus, Sparkles, Upload, Wrench } from "lucide-preact";
import {
  Button,
  download,
  Empty,
  Loaded,
  Notice,
  Page,
  Paged,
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

/** The proposal that waits, or the one at `/dreams/<id>`, beside the scheduler and the history. */
export function DreamsView({ rest }: ViewProps) {
  const { signedIn, backend } = useSession();
  const [params, set] = useParams();
  const list = useApi<Brief[]>("/api/dreams?brief=1", { follows: "dreams" });
  const status = useApi<DreamStatus>("/api/dreams/status", { follows: "dreams", everyMs: 2000 });
  const request = useStore(asking);
  const pending = list.data?.find((proposal) => proposal.status === "pending")?.id;
  const busy = Boolean(request.busy || status.data?.running);
  const shown = rest || pending;
  const mode = signedIn ? MODES.find((name) => name === params.new) : undefined;
  const open = (name: Mode) => (): void => set({ new: name });
  return (
    <Page
      wide
      title="Dreams"
      lead="Proposed edits wait here for your review, one at a time."
      actions={<Actions held={!signedIn || busy || pending !== undefined} open={open} />}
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
          {rest && pending && pending !== rest && (
            <Notice tone="good" icon={STATUSES.pending.icon}>
              <a href="/dreams">Another proposal</a> waits for your review.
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
            <Loaded query={list}>
              {() => (
                <div class="box">
                  <Empty icon={MoonStar} title="Nothing waits for your review">
                    <p>
                      A dream looks for duplicates, orphans, broken links and overgrown concepts, and proposes edits.
                      Nothing is written until you apply them.
                    </p>
                    {backend === "none" && (
                      <p>
                        Dreams and guided edits need {backendTitles("or")}: install one and run{" "}
                        <code>librarian setup</code>. Import and export work without.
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
          {list.data && <History proposals={list.data} current={shown} />}
        </aside>
      </div>
      {mode && <RequestDialog key={mode} mode={mode} onClose={() => set({ new: "" })} />}
    </Page>
  );
}

/** `held` is when no new proposal can be asked for: only one waits at a time. */
function Actions({ held, open }: { held: boolean; open: (mode: Mode) => () => void }) {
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
      <Button tone="primary" icon={Sparkles} disabled={held || noWorker} onClick={() => ask("/api/dreams/propose")}>
        Dream now
      </Button>
    </>
  );
}

function History({ proposals, current }: { proposals: Brief[]; current?: string }) {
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
      {proposals.length === 0 && <p class="muted">No proposals yet.</p>}
      <Paged items={proposals} step={15}>
        {(shown) => <ul class="proposals">{shown.map(row)}</ul>}
      </Paged>
    </section>
  );
}
