import { plural } from "@librarian/base/text";
import { Check, CornerUpLeft, Undo2, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ProposalBrief, ReviewPage } from "../../../src/dreams/review-types.ts";
import { Button, Confirm, count, Dialog, Notice, navigate, post, toast, useSession } from "../kit/index.ts";
import { keep, recall } from "../kit/state/store.ts";
import { WithLinkedPaths } from "./findings.tsx";
import { ask } from "./requests.tsx";
import type { Selection } from "./selection.ts";
import { hasTypedText } from "./text-editor.tsx";

/** What was on the screen when a button was pressed. A dialog acts on this, whatever arrives while it is open. */
interface Shown {
  proposal: ReviewPage;
  selection: Selection;
}

interface DialogProps extends Shown {
  onClose: () => void;
}

/** Whether a worker can redo this proposal. None made an import or a compaction, and none sees an excerpt twice. */
export function canSendBack({ kind }: ProposalBrief): boolean {
  return kind !== "import" && kind !== "compact" && kind !== "learn";
}

/** Apply, send back, reject and roll back, each behind a confirmation. `busy` means that a worker is drafting. */
export function Decision({ proposal, selection, busy }: Shown & { busy: boolean }) {
  const { signedIn, backend } = useSession();
  const [asked, setAsked] = useState<Shown & { Question: typeof ApplyDialog }>();
  const { status, editCount, stale } = proposal;
  if (status === "applied") {
    return (
      <Confirm
        title="Roll this proposal back?"
        confirm="Roll back"
        tone="danger"
        button={{ icon: Undo2, disabled: !signedIn || stale.length > 0 }}
        onConfirm={() => decide(proposal, "rollback", "Rolled back.")}
      >
        <p>
          The exact earlier bytes of {plural(editCount, "file")} come back. The proposal cannot be applied again
          afterwards. {silencing(proposal)}
        </p>
      </Confirm>
    );
  }
  if (status !== "pending") return null;
  const open = (Question: typeof ApplyDialog) => (): void => setAsked({ proposal, selection, Question });
  const { fileCount } = selection;
  return (
    <div class="row">
      <Button icon={X} disabled={!signedIn} onClick={open(RejectDialog)}>
        Reject
      </Button>
      {canSendBack(proposal) && (
        <Button
          icon={CornerUpLeft}
          disabled={!signedIn || busy || backend === "none" || fileCount + stale.length === 0}
          onClick={open(SendBackDialog)}
        >
          Send back
        </Button>
      )}
      <Button icon={Check} tone="good" disabled={!signedIn || fileCount === 0} onClick={open(ApplyDialog)}>
        {fileCount === editCount || fileCount === 0 ? "Apply" : `Apply ${count(fileCount)} of ${count(editCount)}`}
      </Button>
      {asked && <asked.Question {...asked} onClose={() => setAsked(undefined)} />}
    </div>
  );
}

function ApplyDialog({ proposal, selection, onClose }: DialogProps) {
  const others = proposal.editCount - selection.fileCount;
  const unsaved = proposal.files.find((file) => selection.has(file) && hasTypedText(proposal, file.path));
  const breaking = proposal.leftLinks.filter(selection.has);
  const done =
    others > 0 ? `Applied ${plural(selection.fileCount, "file")}. The rest still waits for you.` : "Applied.";
  return (
    <Dialog
      title={others > 0 ? "Apply the ticked groups?" : "Apply this proposal?"}
      confirm="Apply"
      tone="good"
      onConfirm={() => decide(proposal, "approve", done, selection.request)}
      onClose={onClose}
    >
      <p>
        It changes {plural(selection.fileCount, "file")}, exactly as the diff shows. You can roll it back for as long as
        they stay that way. {others > 0 && `The rest (${plural(others, "file")}) waits as a proposal of its own.`}
      </p>
      {unsaved && (
        <Notice tone="warn">Your text for {unsaved.path} is not saved to the proposal, so it would not land.</Notice>
      )}
      <LeftLinks links={breaking} />
    </Dialog>
  );
}

function RejectDialog({ proposal, selection, onClose }: DialogProps) {
  const hasChosen = selection.fileCount < proposal.editCount - proposal.blockedCount;
  return (
    <Dialog
      title="Reject this proposal?"
      confirm="Reject"
      tone="danger"
      onConfirm={() => decide(proposal, "reject", "Rejected.")}
      onClose={onClose}
    >
      <p>
        {hasChosen && "All of its groups are rejected, ticked or not. "}
        No file changes, and the proposal stays in the history. {proposal.stale.length === 0 && silencing(proposal)}
      </p>
    </Dialog>
  );
}

function SendBackDialog({ proposal, selection, onClose }: DialogProps) {
  const { id, digest, editCount, blockedCount } = proposal;
  // The comment is kept until a worker has acted on it.
  const key = `comment:${id}`;
  const redone = selection.fileCount + blockedCount;
  const send = async (form: FormData): Promise<void> => {
    const body = JSON.stringify({ digest, comment: form.get("comment"), ...selection.request });
    ask(`/api/dreams/${id}/revise`, body).then((made) => made && keep(key, undefined, "sessionStorage"));
  };
  return (
    <Dialog title="Send back to a worker" confirm="Send back" onConfirm={send} onClose={onClose}>
      <label class="field">
        What should it change?
        <textarea
          name="comment"
          rows={5}
          required
          placeholder="Keep both notes, and link them."
          defaultValue={recall(key, "sessionStorage")}
          onInput={(event) => keep(key, event.currentTarget.value, "sessionStorage")}
        />
      </label>
      <p class="fine">
        A worker revises the edits of {plural(redone, "file")}.{" "}
        {redone < editCount && "The unticked groups stay in the proposal. "}You then review the new version.
      </p>
    </Dialog>
  );
}

/** Warns of the links that applying would break. */
export function LeftLinks({ links }: { links: ReviewPage["leftLinks"] }) {
  return links.map(({ path, from }) => (
    <Notice key={path} tone="warn">
      <WithLinkedPaths
        text={`${from.join(", ")} ${from.length > 1 ? "link" : "links"} to ${path}, which this proposal takes away. Applying it breaks ${from.length > 1 ? "those links" : "that link"}.`}
      />
    </Notice>
  ));
}

function silencing({ kind }: ProposalBrief): string {
  if (kind === "learn") return "The turns that it quotes are not learned from again.";
  if (kind !== "dream" && kind !== "maintain") return "";
  return "Dreams then skip the findings that it answered, until their files change or you raise them again.";
}

async function decide({ id, digest }: ProposalBrief, verb: string, done: string, choice = {}): Promise<void> {
  const url = `/api/dreams/${id}/${verb}?brief=1`;
  const { warnings, restId } = await post<ProposalBrief & { warnings?: string[] }>(url, { digest, ...choice });
  toast(done, warnings);
  navigate(`/dreams/${(verb === "approve" && restId) || id}`);
}
