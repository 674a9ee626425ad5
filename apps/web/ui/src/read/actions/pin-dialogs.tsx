import type { ConceptPage as Concept } from "../../../../src/routes/api-types.ts";
import { Dialog, post, toast } from "../../kit/index.ts";
import type { ActionProps } from "./concept-action.tsx";

/** A pin covers the text that the person saw, so this shows all of it, as agents will get it. */
export function PinDialog({ concept, onClose }: ActionProps) {
  const { title, project, body, description } = concept;
  return (
    <Dialog title="Pin this note?" confirm="Pin" onConfirm={() => setPin(concept, true)} onClose={onClose}>
      <p>
        <strong>{title}</strong> will be in the brief of every conversation{project && ` in ${project}`}. If an agent
        edits it, the pin waits for you again.
      </p>
      <pre class="verbatim sample">{body.trim() || description}</pre>
    </Dialog>
  );
}

export function UnpinDialog({ concept, onClose }: ActionProps) {
  return (
    <Dialog title="Remove this pin?" confirm="Unpin" onConfirm={() => setPin(concept, false)} onClose={onClose}>
      <p>
        <strong>{concept.title}</strong> stays, and agents can still find it.
      </p>
    </Dialog>
  );
}

async function setPin({ path, hash }: Concept, pinned: boolean): Promise<void> {
  const { text } = await post<{ text: string }>("/api/pin", { path, hash, pinned });
  const [done = "", ...warnings] = text.split("\n");
  toast(done, warnings);
}
