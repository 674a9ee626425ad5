import "./dreams.css";
import { plural } from "@librarian/base/text";
import type { DreamStatus } from "@librarian/memory/dreams";
import { Download, LoaderCircle, MoonStar, PencilLine, Plus, Sparkles, Upload, Wrench } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ProposalBrief } from "../../../src/dreams/review-types.ts";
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
import { useStore } from "../kit/state/store.ts";
import { Findings } from "./findings.tsx";
import { ask, asking, MODES, type Mode, RequestDialog } from "./requests.tsx";
import { Review } from "./review.tsx";
import { Running } from "./running.tsx";
import { Scheduler } from "./scheduler.tsx";
import { headline, kindOf, STATUSES } from "./status.tsx";

const PROPOSALS_A_PAGE = 15;

/** The newest proposal that waits, or the one at `/dreams/<id>`, beside the scheduler and the history. */
export function DreamsView({ rest }: ViewProps) {
  const { signedIn } = useSession();
  const [params, set] = useParams();
  const status = useApi<DreamStatus>("/api/dreams/status", { follows: "dreams", everyMs: 1000 });
  const request = useStore(asking);
  const pending = status.data?.pendingIds ?? [];
  const busy = Boolean(request.busy || status.data?.running);
  const waiting = Boolean(status.data?.pendingDreamId);
  const shown = rest || pending[0];
  const others = pending.filter((id) => id !== shown);
  const mode = signedIn ? MODES.find((name) => name === params.new) : undefined;
  const open = (name: Mode) => (): void => set({ new: name });
  return (
    <Page
      wide
      title="Dreams"
      lead="Proposed edits wait here for your review."
      actions={<Actions busy={busy} waiting={waiting} open={open} />}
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
      {request.warning && <Notice tone="warn">{request.warning}</Notice>}
      {request.nothing && <Notice>Nothing was proposed. {request.nothing}</Notice>}
      <div class="dreams">
        <div class="stack">
          {others.length > 0 && (
            <Notice tone="good" icon={STATUSES.pending.icon}>
              <a href={`/dreams/${others[0]}`}>Another proposal</a> waits for your review
              {others.length > 1 && `, and ${others.length - 1} more after it`}.
            </Notice>
          )}
          {status.data && <Running status={status.data} />}
          {request.busy && !status.data?.running && (
            <Notice tone="accent">
              <span class="row" role="status">
                A proposal is being prepared. <LoaderCircle size={14} class="spin" />
              </span>
            </Notice>
          )}
          {shown && <Review key={shown} id={shown} busy={busy} />}
          {!shown && !busy && <Loaded query={status}>{() => <NothingWaits open={open} />}</Loaded>}
        </div>
        <aside aria-label="Scheduler and history">
          <Loaded query={status}>{(data) => <Scheduler status={data} />}</Loaded>
          {status.data && <Findings waiting={waiting} />}
          <History current={shown} />
        </aside>
      </div>
      {mode && <RequestDialog key={mode} mode={mode} onClose={() => set({ new: "" })} />}
    </Page>
  );
}

function NothingWaits({ open }: { open: (mode: Mode) => () => void }) {
  const { signedIn, backend, harnesses } = useSession();
  return (
    <div class="box">
      <Empty icon={MoonStar} title="Nothing waits for your review">
        <p>
          A dream looks for duplicates, orphans, broken links and overgrown concepts, and proposes edits. Nothing is
          written until you apply them.
        </p>
        {backend === "none" && (
          <p>
            Dreams and guided edits need {harnesses}: install one and run <code>librarian setup</code>. Import and
            export work without.
          </p>
        )}
        <div class="row centred">
          {signedIn && backend !== "none" && (
            <Button icon={Sparkles} onClick={() => ask("/api/dreams/propose")}>
              Look for something to tidy
            </Button>
          )}
          {signedIn ? (
            <Button icon={Upload} onClick={open("import")}>
              Import a file
            </Button>
          ) : (
            <Button href="/problems">See the memory's problems</Button>
          )}
        </div>
      </Empty>
    </div>
  );
}

/** Saves the export, and says what it leaves out. */
async function saveExport(): Promise<void> {
  asking.set({ busy: asking.value.busy });
  const headers = await download("/api/bundle/export", `librarian-${new Date().toISOString().slice(0, 10)}.json`);
  const skipped = Number(headers.get("Librarian-Skipped"));
  if (!skipped) return;
  const first: { path: string; reason: string }[] = JSON.parse(
    decodeURIComponent(headers.get("Librarian-First-Skipped") ?? "[]"),
  );
  const named = first.map(({ path, reason }) => `${path}: ${reason}`).join(" ");
  const more = skipped > first.length ? ` The export's "skipped" list names them all.` : "";
  asking.set({ ...asking.value, warning: `The export leaves out ${plural(skipped, "file")}. ${named}${more}` });
}

/** While a worker is `busy`, no other starts. No dream starts while another is `waiting` for review. */
function Actions({ busy, waiting, open }: { busy: boolean; waiting: boolean; open: (mode: Mode) => () => void }) {
  const { signedIn, backend } = useSession();
  const noWorker = !signedIn || busy || backend === "none";
  const save = useAction(() => saveExport().catch((error) => asking.set({ error: error.message })));
  return (
    <>
      <Button icon={Download} busy={save.busy} onClick={save.run}>
        Export
      </Button>
      <Button icon={Upload} disabled={!signedIn} onClick={open("import")}>
        Import
      </Button>
      <Button icon={Plus} disabled={noWorker} onClick={open("add")}>
        Add
      </Button>
      <Button icon={PencilLine} disabled={noWorker} onClick={open("update")}>
        Update
      </Button>
      <Button icon={Wrench} disabled={noWorker} onClick={open("maintain")}>
        Maintain
      </Button>
      <Button tone="primary" icon={Sparkles} disabled={waiting || noWorker} onClick={() => ask("/api/dreams/propose")}>
        Dream now
      </Button>
    </>
  );
}

function History({ current }: { current?: string }) {
  const [limit, setLimit] = useState(PROPOSALS_A_PAGE);
  // One more than is shown tells whether there are more.
  const list = useApi<ProposalBrief[]>(`/api/dreams?brief=1&limit=${limit + 1}`, { follows: "dreams", keep: true });
  const row = (proposal: ProposalBrief) => {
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
