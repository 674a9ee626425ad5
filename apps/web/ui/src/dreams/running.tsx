import type { DreamStatus } from "@librarian/memory/dreams";
import { LoaderCircle, Square } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { Box, Button, duration, Notice, post, useAction, useSession } from "../kit/index.ts";
import { Steps } from "../traces/steps.tsx";

const DOING = {
  dream: "Dreaming",
  add: "Drafting your addition",
  update: "Drafting your update",
  maintain: "Drafting maintenance",
  revise: "Revising the proposal",
};
const LATEST_STEPS = 8;

/** The worker that is drafting: for how long, what it has done, and a way to stop it. */
export function Running({ status: { working, progress } }: { status: DreamStatus }) {
  const { signedIn } = useSession();
  const cancel = useAction(() => post("/api/dreams/cancel"));
  if (!working || !progress) return null;
  const { steps, startedAt } = progress;
  const title = (
    <span class="row tight">
      <LoaderCircle size={16} class="spin" /> <span role="status">{DOING[working]}</span> <Elapsed since={startedAt} />
    </span>
  );
  const actions = (
    <Button small icon={Square} disabled={!signedIn} busy={cancel.busy} onClick={cancel.run}>
      Cancel
    </Button>
  );
  return (
    <Box title={title} actions={actions}>
      <div class="stack">
        {cancel.error && <Notice tone="bad">{cancel.error}</Notice>}
        {steps.length > 0 && <Steps steps={steps.slice(-LATEST_STEPS)} writes="drafted" />}
        <p class="fine">
          {steps.length === 0 && "The worker has used no tool yet. "}
          {steps.length > LATEST_STEPS && `These are the latest of ${steps.length} steps. `}
          You can leave this page meanwhile.
        </p>
      </div>
    </Box>
  );
}

function Elapsed({ since }: { since: string }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(1, Math.round((now - Date.parse(since)) / 1000));
  return (
    <span role="timer" class="elapsed muted">
      {duration(seconds * 1000)}
    </span>
  );
}
