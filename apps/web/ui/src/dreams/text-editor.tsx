import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ReviewFile, ReviewPage } from "../../../src/dreams/review-types.ts";
import { Button, Notice, post, toast, useAction } from "../kit/index.ts";
import { keep, recall } from "../kit/state/store.ts";

/** What a person has typed, and the hash of the proposed text that they started from. */
interface Typed {
  text: string;
  base: string | null;
}

/** The key stays the same when a part of the proposal is applied and the rest gets a new id. */
const keyOf = ({ id, partOf }: ReviewPage, path: string): string => `proposed:${partOf ?? id}:${path}`;

export function hasTypedText(proposal: ReviewPage, path: string): boolean {
  return recall(keyOf(proposal, path), "sessionStorage") !== undefined;
}

/** Edits what a proposal would write to a concept. The typed text lasts until it is saved or discarded. */
export function TextEditor(props: { proposal: ReviewPage; file: ReviewFile; proposed: string; onClose: () => void }) {
  const { proposal, file, proposed, onClose } = props;
  const key = keyOf(proposal, file.path);
  const [typed, setTyped] = useState<Typed>(
    () => JSON.parse(recall(key, "sessionStorage") ?? "null") ?? { text: proposed, base: file.afterHash },
  );
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => box.current?.focus({ preventScroll: true }), []);
  const type = (text: string): void => {
    setTyped({ ...typed, text });
    keep(key, JSON.stringify({ ...typed, text }), "sessionStorage");
  };
  const close = (): void => {
    keep(key, undefined, "sessionStorage");
    onClose();
  };
  const save = useAction(async () => {
    const body = { digest: proposal.digest, path: file.path, raw: typed.text };
    const { warnings } = await post<{ warnings: string[] }>(`/api/dreams/${proposal.id}/edit?brief=1`, body);
    toast("The proposal has your text. Nothing is written until you apply it.", warnings);
    close();
  });
  return (
    <div class="stack text-editor">
      {typed.base !== file.afterHash && !save.busy && (
        <Notice tone="warn">The proposed text has changed since you began. Saving replaces it with yours.</Notice>
      )}
      <textarea
        ref={box}
        class="mono"
        aria-label={`Proposed text of ${file.path}`}
        spellcheck={false}
        value={typed.text}
        onInput={(event) => type(event.currentTarget.value)}
      />
      {save.error && <Notice tone="bad">{save.error}</Notice>}
      <div class="row">
        <Button tone="primary" busy={save.busy} onClick={save.run}>
          Save to the proposal
        </Button>
        <Button onClick={close}>Discard</Button>
      </div>
    </div>
  );
}
