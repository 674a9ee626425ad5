import type { ServerDetail } from "@librarian/playbooks";
import { Combine, StickyNote, TriangleAlert } from "lucide-preact";
import {
  Badge,
  Box,
  Button,
  Empty,
  Markdown,
  Notice,
  navigate,
  Paged,
  pathHref,
  post,
  Time,
  toast,
  useAction,
  useSession,
} from "../kit/index.ts";
import { NoteActions } from "./note-actions.tsx";

const BASES = { observed: "Observed", inferred: "Inferred, not confirmed" };

/** What agents have learned about a server: observed first, inferred apart. */
export function Notes({ server }: { server: ServerDetail }) {
  const { signedIn } = useSession();
  const compact = useAction(async () => {
    const { proposalId } = await post<{ proposalId?: string }>("/api/servers/compact", { server: server.name });
    if (proposalId) navigate(`/dreams/${proposalId}`);
    else toast("No note is a duplicate or superseded.");
  });
  if (server.notes.length === 0) {
    return (
      <Empty icon={StickyNote} title="No notes yet">
        <p>
          When this server surprises an agent, it files what it learned with <code>librarian_note</code>.
        </p>
      </Empty>
    );
  }
  return (
    <>
      {[...Map.groupBy(server.notes, (note) => note.basis)].map(([basis, notes]) => (
        <Box key={basis} title={BASES[basis]}>
          <Paged items={notes}>
            {(shown) => (
              <ul class="list">
                {shown.map((note) => (
                  <li key={note.path} class="server-note">
                    <NoteText note={note} named />
                    {signedIn && <NoteActions server={server.name} note={note} />}
                  </li>
                ))}
              </ul>
            )}
          </Paged>
        </Box>
      ))}
      {compact.error && <Notice tone="bad">{compact.error}</Notice>}
      {signedIn && (
        <div class="row">
          <Button icon={Combine} busy={compact.busy} onClick={compact.run}>
            Compact notes
          </Button>
          <span class="fine">Proposes to drop duplicate and superseded notes. You review it first.</span>
        </div>
      )}
    </>
  );
}

/** A note with its facts. `named` shows its tool. */
export function NoteText({ note, named }: { note: ServerDetail["notes"][number]; named?: boolean }) {
  const { path, tool, claim, kind, basis, stale, tags, filedAt } = note;
  return (
    <div class="grow server-row">
      <Markdown from={path} text={claim} />
      {stale && (
        <p class="fine server-problem">
          <TriangleAlert size={13} /> Possibly stale: {stale}
        </p>
      )}
      <div class="row tight fine">
        {named && tool && <span class="mono">{tool}</span>}
        <Badge>{kind.replace("_", " ")}</Badge>
        {!named && basis === "inferred" && <Badge>inferred</Badge>}
        {tags.map((tag) => (
          <span key={tag}>#{tag}</span>
        ))}
        {filedAt && <Time at={filedAt} />}
        <a href={pathHref(path)}>Open note</a>
      </div>
    </div>
  );
}
