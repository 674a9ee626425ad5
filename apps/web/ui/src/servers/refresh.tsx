import { plural } from "@librarian/base/text";
import type { Refreshed } from "@librarian/playbooks";
import { RefreshCw } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button, Notice, post, useAction, useSession } from "../kit/index.ts";

/** The button that probes one server or all, for a signed-in person, and the notice of what came of it. */
export function useRefresh(server?: string) {
  const { signedIn } = useSession();
  const [result, setResult] = useState<Refreshed>();
  const { run, busy, error } = useAction(async () => {
    setResult(undefined);
    setResult(await post<Refreshed>("/api/servers/refresh", { server }));
  });
  return {
    button: signedIn && (
      <Button icon={RefreshCw} busy={busy} onClick={run}>
        {server ? "Probe again" : "Probe servers"}
      </Button>
    ),
    notice: (
      <div role="status" class="server-report">
        {error ? <Notice tone="bad">{error}</Notice> : result && <Report {...result} />}
      </div>
    ),
  };
}

function Report({ outcomes, unreadable }: Refreshed) {
  const news = outcomes.filter(({ state }) => state !== "unchanged");
  const unchanged = outcomes.length - news.length;
  const troubled = unreadable.length > 0 || outcomes.some(({ state }) => state === "failed");
  return (
    <Notice tone={troubled ? "warn" : "good"}>
      {outcomes.length === 0 && <p>No client's config lists an MCP server.</p>}
      {news.map(({ server, state, detail }) => (
        <p key={server}>
          <strong>{server}</strong>: {state}, {detail}
        </p>
      ))}
      {unchanged > 0 && <p>{plural(unchanged, "server")} unchanged.</p>}
      {unreadable.map(({ file, message }) => (
        <p key={file}>
          <code>{file}</code>: {message}
        </p>
      ))}
    </Notice>
  );
}
