import { REDACTED } from "@librarian/base/secrets/redact";
import { Dialog } from "../../kit/index.ts";

/** Asks whether what looks like a secret in the typed text is to be stored. */
export function SecretsQuestion(props: {
  found: string[];
  onSave: (keep: boolean) => Promise<void>;
  onClose: () => void;
}) {
  const save = (form: FormData): Promise<void> => props.onSave(form.get("secrets") === "keep");
  return (
    <Dialog title="This looks like a secret" confirm="Save" onConfirm={save} onClose={props.onClose}>
      <p>{props.found.join(", ")}</p>
      <label class="row">
        <input type="radio" name="secrets" value="redact" defaultChecked /> Replace it with {REDACTED}
      </label>
      <label class="row">
        <input type="radio" name="secrets" value="keep" /> Store it as I typed it. Models see a mask.
      </label>
    </Dialog>
  );
}
