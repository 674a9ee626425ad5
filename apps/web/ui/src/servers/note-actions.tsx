import type { ServerDetail } from "@librarian/playbooks";
import { Pencil, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button, Confirm, Dialog, post, toast } from "../kit/index.ts";

/** The buttons that correct and remove a note. */
export function NoteActions({
  server,
  note: { path, claim },
}: {
  server: string;
  note: ServerDetail["notes"][number];
}) {
  // The claim as it was when the dialog opened, so that a later change is noticed instead of overwritten.
  const [was, setWas] = useState<string>();
  const send = async (action: string, fields: object, done: string): Promise<void> => {
    const { warnings } = await post<{ warnings: string[] }>(`/api/servers/notes/${action}`, {
      server,
      path,
      ...fields,
    });
    toast(done, warnings);
  };
  return (
    <div class="row tight">
      <Button small tone="quiet" icon={Pencil} onClick={() => setWas(claim)}>
        Correct
      </Button>
      {was !== undefined && (
        <Dialog
          title="Correct this note"
          confirm="Save"
          onConfirm={(form) => send("correct", { was, claim: form.get("claim") }, "The note is corrected.")}
          onClose={() => setWas(undefined)}
        >
          <label class="field">
            What is true
            <textarea name="claim" rows={6} required defaultValue={was} />
            <span class="fine">Once saved, it counts as observed and current.</span>
          </label>
        </Dialog>
      )}
      <Confirm
        title="Remove this note?"
        confirm="Remove"
        tone="danger"
        button={{ icon: Trash2, small: true, tone: "quiet" }}
        onConfirm={() => send("remove", { was: claim }, "The note is removed.")}
      >
        <p class="verbatim">{claim}</p>
        <p class="muted">Agents will no longer be told this. You can undo it in History.</p>
      </Confirm>
    </div>
  );
}
