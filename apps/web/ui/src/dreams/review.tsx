import { clip, plural } from "@librarian/base/text";
import type { Proposal, ProposalEdit } from "@librarian/bundle/proposals";
import { FileDiff as FileIcon, Route } from "lucide-preact";
import type { TextEdit } from "../diff/file-diff.tsx";
import {
  Badge,
  Button,
  count,
  DiffList,
  Loaded,
  Markdown,
  Notice,
  Paged,
  Tabs,
  Time,
  useApi,
  useLocation,
  useParams,
  withQuery,
} from "../kit/index.ts";
import { TraceBody } from "../traces/trace.tsx";
import { Decision } from "./decision.tsx";
import { Reasons } from "./scheduler.tsx";
import { headline, kindOf, STATUSES } from "./status.tsx";

const FILES_A_PAGE = 200;

type Shown = Proposal & { editCount: number; stale: string[] };

/** One proposal, laid out as a pull request is. */
export function Review({ id }: { id: string }) {
  const [{ tab, from }] = useParams();
  const offset = Math.max(0, Number.parseInt(from ?? "", 10) || 0);
  const url = withQuery(`/api/dreams/${encodeURIComponent(id)}`, { offset, limit: FILES_A_PAGE });
  const query = useApi<Shown>(url, { follows: "dreams" });
  const { pathname } = useLocation();
  return (
    <Loaded query={query}>
      {(proposal) => {
        const { status, editCount, traceId, stale, error } = proposal;
        const { text, ...look } = STATUSES[status];
        const tabs = [
          { title: "Files", icon: FileIcon, count: editCount, href: pathname, current: tab !== "trace" },
          { title: "Trace", icon: Route, href: `${pathname}?tab=trace`, current: tab === "trace" },
        ];
        const blocked = stale.length > 0 && (status === "pending" || status === "applied");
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
              <Decision proposal={proposal} blocked={blocked} />
            </header>
            {error && <Notice tone="bad">{error}</Notice>}
            {blocked && (
              <Notice tone="warn">
                {stale.length === 1
                  ? `${stale[0]} has`
                  : `${plural(stale.length, "file")} (${stale.slice(0, 3).join(", ")}) have`}{" "}
                changed since, so this cannot be{" "}
                {status === "pending"
                  ? "applied. Reject it and ask again."
                  : "rolled back. Undo the later changes first."}
              </Notice>
            )}
            <Account proposal={proposal} />
            {traceId && <Tabs label="This proposal" tabs={tabs} />}
            {traceId && tab === "trace" ? <TraceBody id={traceId} /> : <Files proposal={proposal} offset={offset} />}
          </article>
        );
      }}
    </Loaded>
  );
}

/** What was asked, why, and what its maker says of it. */
function Account({ proposal }: { proposal: Shown }) {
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

function Files({ proposal: { edits, editCount, status }, offset }: { proposal: Shown; offset: number }) {
  const [, set] = useParams();
  const exists = (edit: TextEdit): boolean => (status === "applied" ? edit.after : edit.before) !== null;
  const turn = (by: number) => (): void => set({ from: String(Math.max(0, offset + by) || "") });
  const paged = editCount > FILES_A_PAGE;
  const title = paged
    ? `Files ${count(offset + 1)} to ${count(offset + edits.length)} of ${count(editCount)}`
    : undefined;
  return (
    <>
      {paged && (
        <nav class="row" aria-label="Pages of files">
          <Button small disabled={offset === 0} onClick={turn(-FILES_A_PAGE)}>
            Previous {FILES_A_PAGE}
          </Button>
          <Button small disabled={offset + FILES_A_PAGE >= editCount} onClick={turn(FILES_A_PAGE)}>
            Next {FILES_A_PAGE}
          </Button>
        </nav>
      )}
      <DiffList key={offset} title={title} edits={edits.map(asText)} linked={exists} />
    </>
  );
}

/** A file that is not UTF-8 comes as base64. It is shown as the bundle would read it. */
function asText({ path, summary, encoding, before, after }: ProposalEdit): TextEdit {
  const read = (version: string | null): string | null => {
    if (version === null || !encoding) return version;
    const bytes = Uint8Array.from(atob(version), (letter) => letter.charCodeAt(0));
    const [first, second] = bytes;
    const wide =
      first === 0xff && second === 0xfe ? "utf-16le" : first === 0xfe && second === 0xff ? "utf-16be" : undefined;
    const text = new TextDecoder(wide ?? "utf-8").decode(bytes);
    return !wide && text.includes("\ufffd") ? new TextDecoder("windows-1252").decode(bytes) : text;
  };
  return { path, summary, before: read(before), after: read(after) };
}
