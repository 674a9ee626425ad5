import type { ServerDetail } from "@librarian/playbooks";
import { Pencil } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button, Dialog, post, toast } from "../kit/index.ts";

const EXAMPLE = `gotchas = ["close_ticket wants the numeric id."]

[meta]
summary = "Tickets and sprints."

[[workflows]]
title = "Close a ticket by its key"
body = "Get the id from find_tickets first."`;

/** The button that opens a server's manifest as TOML, to write or to edit. */
export function EditManifest({ server: { name, playbook } }: { server: ServerDetail }) {
  // The text as it was when the dialog opened, so that a later change is noticed instead of overwritten.
  const [was, setWas] = useState<string>();
  const save = async (form: FormData): Promise<void> => {
    const edit = { server: name, toml: form.get("toml"), was };
    const { warnings } = await post<{ warnings: string[] }>("/api/servers/manifest", edit);
    toast("The manifest is saved.", warnings);
  };
  return (
    <>
      <Button
        small={Boolean(playbook)}
        tone={playbook ? undefined : "primary"}
        icon={Pencil}
        onClick={() => setWas(playbook?.toml ?? "")}
      >
        {playbook ? "Edit manifest" : "Write a manifest"}
      </Button>
      {was !== undefined && (
        <Dialog title={`The manifest of ${name}`} confirm="Save" onConfirm={save} onClose={() => setWas(undefined)}>
          <label class="field server-manifest">
            Manifest, as TOML
            <textarea
              name="toml"
              class="mono"
              rows={16}
              required
              spellcheck={false}
              placeholder={EXAMPLE}
              defaultValue={was}
            />
            <span class="fine">
              Keep <code>gotchas</code> above the first header. You can undo a save in History.
            </span>
          </label>
        </Dialog>
      )}
    </>
  );
}
