import type { DreamStatus } from "@librarian/memory/dreams";

import { LoaderCircle } from "lucide-preact";
import { Badge, Facts, Notice, Time, useSession } from "../kit/index.ts";

/** When dreams run, and how the last check went. */
export function Scheduler({ status }: { status: DreamStatus }) {
  const { enabled, running, working, interval, nextRunAt, lastRun, configurationError } = status;
  const lacksHarness = useSession().backend === "none";
  const schedule = lacksHarness ? "Waiting for a harness" : `Every ${interval}`;
  const facts = {
    State: running ? (
      <span class="row tight">
        <LoaderCircle size={14} class="spin" /> {working === "dream" ? "Dreaming" : "Working"}…
      </span>
    ) : (
      <Badge tone={enabled && !lacksHarness ? "good" : "neutral"}>{enabled ? schedule : "Off"}</Badge>
    ),
    "Last check": lastRun ? <Time at={lastRun.finishedAt} /> : "None yet",
    "Next check": nextRunAt && !lacksHarness ? <Time at={nextRunAt} /> : "Not scheduled",
  };
  return (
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
  );
}
