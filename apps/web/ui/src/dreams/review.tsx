import { clip, plural } from "@librarian/base/text";
import { FileDiff as FileIcon, RefreshCw, Route } from "lucide-preact";
import type { ReviewPage } from "../../../src/dreams/review-types.ts";
import {
  Badge,
  Button,
  Loaded,
  Markdown,
  Notice,
  Paged,
  Tabs,
  Time,
  useApi,
  useLocation,
  useParams,
  useSession,
  withQuery,
} from "../kit/index.ts";
import { useTyped } from "../kit/use-typed.ts";
import { TraceBody } from "../traces/trace.tsx";
import { canSendBack, Decision, LeftLinks } from "./decision.tsx";
import { FILES_A_PAGE, Files } from "./files.tsx";
import { Reasons } from "./findings.tsx";
import { ask } from "./requests.tsx";
import { useSelection } from "./selection.ts";
import { headline, kindOf, STATUSES } from "./status.tsx";

const TYPING_PAUSE_MS = 300;

/** One proposal, laid out as a pull request is. `busy` means that a worker is drafting. */
export function Review({ id, busy }: { id: string; busy: boolean }) {
  const [{ from, filter: typed }] = useParams();
  const filter = useTyped(typed, TYPING_PAUSE_MS);
  const offset = Math.max(0, Number.parseInt(from ?? "", 10) || 0);
  const url = withQuery(`/api/dreams/${encodeURIComponent(id)}/review`, { offset, limit: FILES_A_PAGE, filter });
  const query = useApi<ReviewPage>(url, { follows: "dreams", keep: true });
  // A worker's new version has other groups, so its ticks start afresh.
  return (
    <Loaded query={query}>
      {(proposal) => <Version key={proposal.traceId} proposal={proposal} offset={offset} busy={busy} />}
    </Loaded>
  );
}

function Version({ proposal, offset, busy }: { proposal: ReviewPage; offset: number; busy: boolean }) {
  const { status, editCount, traceId, restId, error } = proposal;
  const [{ tab }] = useParams();
  const { pathname } = useLocation();
  const selection = useSelection(proposal);
  const { text, ...look } = STATUSES[status];
  const tabs = [
    { title: "Files", icon: FileIcon, count: editCount, href: pathname, current: tab !== "trace" },
    { title: "Trace", icon: Route, href: `${pathname}?tab=trace`, current: tab === "trace" },
  ];
  return (
    <article class="stack review">
      <header>
        <h2>{headline(proposal).title}</h2>
        <div class="row grow muted">
          <Badge solid {...look}>
            {text}
          </Badge>
          <span>
            {kindOf(proposal)} · proposed <Time at={proposal.createdAt} />
            {status !== "pending" && (
              <>
                {` · ${text.toLowerCase()} `}
                <Time at={proposal.updatedAt} />
              </>
            )}
          </span>
        </div>
        <Decision proposal={proposal} selection={selection} busy={busy} />
      </header>
      {error && <Notice tone="bad">{error}</Notice>}
      {restId && (
        <Notice>
          This is the part that you applied. The other groups became{" "}
          <a href={`/dreams/${restId}`}>a proposal of their own</a>.
        </Notice>
      )}
      {proposal.stale.length > 0 && <ChangedSince proposal={proposal} busy={busy} />}
      <LeftLinks links={proposal.leftLinks} />
      <Account proposal={proposal} />
      {traceId && <Tabs label="This proposal" tabs={tabs} />}
      {traceId && tab === "trace" ? (
        <TraceBody id={traceId} />
      ) : (
        <Files proposal={proposal} selection={selection} offset={offset} />
      )}
    </article>
  );
}

/** Which files have moved on, and what can still be done. */
function ChangedSince({ proposal, busy }: { proposal: ReviewPage; busy: boolean }) {
  const { id, digest, status, stale, blockedCount, blockedGroups, editCount } = proposal;
  const { signedIn, backend } = useSession();
  const some = `${stale.slice(0, 3).join(", ")}${stale.length > 3 ? ", …" : ""}`;
  const changed = `${stale.length === 1 ? `${some} has` : `${plural(stale.length, "file")} (${some}) have`} changed since`;
  if (status === "applied") {
    return <Notice tone="warn">{changed}, so this cannot be rolled back. Undo the later changes first.</Notice>;
  }
  const groups = blockedGroups.length === 1 ? "one group" : plural(blockedGroups.length, "group");
  const effect =
    blockedCount < editCount ? `${groups} cannot be applied. The others still can.` : "this cannot be applied.";
  if (!canSendBack(proposal) || backend === "none") {
    return (
      <Notice tone="warn">
        {changed}, so {effect} To redo it, reject what is left and {proposal.kind === "import" ? "import" : "ask"}{" "}
        again.
      </Notice>
    );
  }
  const redo = () => ask(`/api/dreams/${id}/revise`, JSON.stringify({ digest, paths: [] }));
  const action = (
    <Button small icon={RefreshCw} disabled={!signedIn || busy} onClick={redo}>
      Redo
    </Button>
  );
  return (
    <Notice tone="warn" action={action}>
      {changed}, so {effect} A worker can redo those edits on today's files.
    </Notice>
  );
}

/** What was asked, why, and what its maker says of it. */
function Account({ proposal }: { proposal: ReviewPage }) {
  const { kind, instruction, reasons } = proposal;
  const { rest } = headline(proposal);
  const asked = kind !== "dream" && instruction;
  if (!rest && !asked && reasons.length === 0) return null;
  return (
    <div class="box account-of">
      {rest && <Markdown text={rest} />}
      {asked && (
        <section>
          <h3>Asked</h3>
          <p class="verbatim">{clip(asked, 2000)}</p>
        </section>
      )}
      {reasons.length > 0 && (
        <section>
          <h3>Reasons</h3>
          <div>
            <Paged items={reasons} step={8}>
              {(shown) => <Reasons reasons={shown} />}
            </Paged>
          </div>
        </section>
      )}
    </div>
  );
}
