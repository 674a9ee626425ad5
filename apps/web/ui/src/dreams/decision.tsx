import { plural } from "@librarian/base/text";
import { Check, Undo2, X } from "lucide-preact";
import { Confirm, navigate, post, toast, useSession } from "../kit/index.ts";
import type { Brief } from "./status.tsx";

/** Apply, reject and roll back, each behind a confirmation. `blocked` means that its files have changed since. */
export function Decision({
  proposal: { id, kind, status, digest, editCount },
  blocked,
}: {
  proposal: Brief;
  blocked: boolean;
}) {
  const disabled = !useSession().signedIn;
  const files = plural(editCount, "file");
  const decide = (verb: string, done: string) => async (): Promise<void> => {
    const { warnings } = await post<{ warnings?: string[] }>(`/api/dreams/${id}/${verb}?brief=1`, { digest });
    toast(done, warnings);
    navigate(`/dreams/${id}`);
  };
  if (status === "applied") {
    return (
      <Confirm
        title="Roll this proposal back?"
        confirm="Roll back"
        tone="danger"
        button={{ icon: Undo2, disabled: disabled || blocked }}
        onConfirm={decide("rollback", "Rolled back.")}
      >
        <p>The exact earlier bytes of {files} come back. The proposal cannot be applied again afterwards.</p>
      </Confirm>
    );
  }
  if (status !== "pending") return null;
  return (
    <div class="row">
      <Confirm
        title="Reject this proposal?"
        confirm="Reject"
        tone="danger"
        button={{ icon: X, disabled }}
        onConfirm={decide("reject", "Rejected.")}
      >
        <p>
          No file changes, and the proposal stays in the history.
          {kind === "dream" && " Dreams will not raise the same findings again until those files change."}
        </p>
      </Confirm>
      <Confirm
        title="Apply this proposal?"
        confirm="Apply"
        tone="good"
        button={{ icon: Check, tone: "good", disabled: disabled || blocked }}
        onConfirm={decide("approve", "Applied.")}
      >
        <p>It changes {files}, exactly as the diff shows. You can roll it back for as long as they stay that way.</p>
      </Confirm>
    </div>
  );
}
