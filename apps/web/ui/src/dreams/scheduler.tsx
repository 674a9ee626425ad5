import type { DreamStatus } from "@librarian/memory/dreams";

import { LoaderCircle } from "lucide-preact";
import { Badge, Facts, Notice, Paged, pathHref, Time, useApi } from "../kit/index.ts";

const PATH = /(?<!\S)(\/\S+\.md)\b/i;

/** When dreams run, how the last check went, and what the next one would take up. */
export function Scheduler({ status }: { status: DreamStatus }) {
  const { enabled, running, working, interval, nextRunAt, lastRun, pendingId, configurationError } = status;
  const facts = {
    State: running ? (
      <span class="row tight">
        <LoaderCircle size={14} class="spin" /> {working === "dream" ? "Dreaming" : "Working"}…
      </span>
    ) : (
      <Badge tone={enabled ? "good" : "neutral"}>{enabled ? `Every ${interval}` : "Off"}</Badge>
    ),
    "Last check": lastRun ? <Time at={lastRun.finishedAt} /> : "None yet",
    "Next check": nextRunAt ? <Time at={nextRunAt} /> : "Not scheduled",
  };
  return (
    <>
      <section>
        <h2>Scheduler</h2>
        <Facts facts={facts} />
        {configurationError && <Notice tone="bad">{configurationError}</Notice>}
        {lastRun?.error && <Notice tone="bad">The last check failed. {lastRun.error}</Notice>}
        {lastRun && !lastRun.error && (
          <p class="muted">
            {lastRun.proposalId ? (
              <>
                The last check <a href={`/dreams/${lastRun.proposalId}`}>proposed changes</a>.
              </>
            ) : (
              `The last check proposed nothing. ${lastRun.reason ?? ""}`
            )}
          </p>
        )}
        {!enabled && !configurationError && (
          <p class="muted">
            To dream on a schedule, set <code>DREAM_INTERVAL=6h</code> and start again.
          </p>
        )}
      </section>
      {!pendingId && <Signals />}
    </>
  );
}

function Signals() {
  const signals = useApi<{ reason: string }[]>("/api/dreams/signals", { follows: "dreams" }).data;
  if (!signals) return null;
  return (
    <section>
      <h2>For the next dream</h2>
      {signals.length === 0 && <p class="muted">Nothing needs tidying.</p>}
      <Paged items={signals} step={5}>
        {(shown) => <Reasons reasons={shown.map(({ reason }) => reason)} />}
      </Paged>
    </section>
  );
}

export function Reasons({ reasons }: { reasons: string[] }) {
  return (
    <ul class="reasons">
      {reasons.map((reason, at) => (
        <li key={at}>
          {reason.split(PATH).map((part, piece) =>
            piece % 2 ? (
              <a key={piece} href={pathHref(part)}>
                {part}
              </a>
            ) : (
              part
            ),
          )}
        </li>
      ))}
    </ul>
  );
}
