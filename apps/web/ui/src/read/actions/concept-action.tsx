import "./actions.css";
import type { Committed } from "@librarian/bundle";
import type { ComponentType } from "preact";
import { useState } from "preact/hooks";
import type { ConceptPage as Concept } from "../../../../src/routes/api-types.ts";
import { get } from "../../kit/api.ts";
import type { ButtonProps } from "../../kit/controls.tsx";
import { Button, Notice, post, toast, useAction, withQuery } from "../../kit/index.ts";

/** What a dialog that acts on one concept is given. `concept` stays the version that it was opened on. */
export interface ActionProps {
  concept: Concept;
  onClose: () => void;
}

export function loadConcept(path: string): Promise<Concept> {
  return get(withQuery("/api/concept", { path }));
}

/** Sends an action on the version of a concept that the person saw, and says `done` once it is written. */
export async function act<Reply extends Committed>(
  route: string,
  { path, hash }: Concept,
  input: object,
  done: string,
): Promise<Reply> {
  const reply = await post<Reply>(`/api/${route}`, { path, hash, ...input });
  toast(done, reply.warnings);
  return reply;
}

/** A button in a list, which loads the concept at `path` and opens a dialog on it. */
export function ActionButton({
  path,
  dialog: ActionDialog,
  ...button
}: ButtonProps & { path: string; dialog: ComponentType<ActionProps> }) {
  const [concept, setConcept] = useState<Concept>();
  const open = useAction(async () => setConcept(await loadConcept(path)));
  return (
    <>
      <Button small {...button} busy={open.busy} onClick={open.run} />
      {open.error && <Notice tone="bad">{open.error}</Notice>}
      {concept && <ActionDialog concept={concept} onClose={() => setConcept(undefined)} />}
    </>
  );
}
