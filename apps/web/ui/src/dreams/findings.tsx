import type { SilencedSignal } from "@librarian/memory/dreams";
import { Button, Notice, Paged, pathHref, post, toast, useAction, useApi, useSession } from "../kit/index.ts";

const PATH = /(?<!\S)(\/\S+\.md)\b/i;

/** What the next dream would take up, unless a dream is `waiting`, and what dreams skip. */
export function Findings({ waiting }: { waiting: boolean }) {
  const { data: signals, error: signalsError } = useApi<{ reason: string }[]>(
    waiting ? undefined : "/api/dreams/signals",
    { follows: "dreams" },
  );
  // The first of these requests reads every concept, and the second reuses that.
  const silencedUrl = waiting || signals ? "/api/dreams/silenced" : undefined;
  const { data: silenced = [], error: silencedError } = useApi<SilencedSignal[]>(silencedUrl, { follows: "dreams" });
  const error = signalsError ?? silencedError;
  return (
    <>
      {error && error.status !== 0 && <Notice tone="bad">{error.message}</Notice>}
      {signals && (
        <section>
          <h2>For the next dream</h2>
          {signals.length === 0 && <p class="muted">It has nothing to take up.</p>}
          <Paged items={signals} step={5}>
            {(shown) => <Reasons reasons={shown.map(({ reason }) => reason)} />}
          </Paged>
        </section>
      )}
      {silenced.length > 0 && (
        <section>
          <h2>Silenced</h2>
          <p class="muted">Dreams skip these until their files change.</p>
          <Paged items={silenced} step={5}>
            {(shown) => (
              <ul class="reasons">
                {shown.map((signal) => (
                  <Silenced key={signal.key} signal={signal} />
                ))}
              </ul>
            )}
          </Paged>
        </section>
      )}
    </>
  );
}

function Silenced({ signal: { key, reason, proposalId } }: { signal: SilencedSignal }) {
  const raise = useAction(async () => {
    await post("/api/dreams/raise", { key });
    toast("Dreams may take it up again.");
  });
  return (
    <li>
      <WithLinkedPaths text={reason} />
      <div class="row way-back">
        <Button small disabled={!useSession().signedIn} busy={raise.busy} onClick={raise.run}>
          Raise again
        </Button>
        <a href={`/dreams/${proposalId}`}>What you declined</a>
      </div>
      {raise.error && <Notice tone="bad">{raise.error}</Notice>}
    </li>
  );
}

export function Reasons({ reasons }: { reasons: string[] }) {
  return (
    <ul class="reasons">
      {reasons.map((reason, at) => (
        <li key={at}>
          <WithLinkedPaths text={reason} />
        </li>
      ))}
    </ul>
  );
}

/** A sentence in which each concept's path is a link. */
export function WithLinkedPaths({ text }: { text: string }) {
  return text.split(PATH).map((part, at) =>
    at % 2 ? (
      <a key={at} href={pathHref(part)}>
        {part}
      </a>
    ) : (
      part
    ),
  );
}
