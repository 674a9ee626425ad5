import "./editor.css";
import { redact } from "@librarian/base/secrets/redact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ConceptPage as Concept } from "../../../../src/routes/api-types.ts";
import {
  Button,
  Confirm,
  FileDiff,
  Loaded,
  Markdown,
  Notice,
  type Query,
  ReadOnly,
  Segments,
  useAction,
  useParams,
  useSession,
} from "../../kit/index.ts";
import { Clashes } from "./clashes.tsx";
import { SecretsQuestion } from "./secrets-question.tsx";
import { withLineFeeds } from "./unsaved-edits.ts";
import { useEdit } from "./use-edit.ts";

const MODES = { write: "Write", preview: "Preview", changes: "Changes" };

/** Edits a concept's whole text, or writes a new one. What is typed is kept until it is saved or discarded. */
export function Editor({ path, query }: { path: string; query: Query<Concept> }) {
  const { signedIn } = useSession();
  const concept = query.data;
  const { edit, isTyped, movedOn, update, leave, ...steps } = useEdit(path, query);
  const [mode, setMode] = useState<keyof typeof MODES>("write");
  const [secrets, setSecrets] = useState<{ found: string[]; asNew: boolean }>();
  // One step at a time, and the text is locked meanwhile: a save or a merge would drop what was typed during it.
  const action = useAction(async (step: () => unknown) => step());
  const area = useCursor(edit !== undefined && !edit.merge, edit?.hash === null);
  if (!edit) return <Loaded query={query}>{() => null}</Loaded>;

  const failure = action.error && <Notice tone="bad">{action.error}</Notice>;
  const { merge, summary = "" } = edit;
  if (merge) {
    return (
      <>
        {failure}
        <Clashes
          parts={merge.parts}
          settled={merge.settled}
          onSettle={(settled) => update({ merge: { ...merge, settled } })}
          onMerged={(text) => action.run(() => steps.rebase(merge, text))}
          onBack={() => update({ merge: undefined })}
        />
      </>
    );
  }

  const canSave = signedIn && edit.text !== edit.base;
  const save = (asNew = false): void => {
    const inText = redact(edit.text, edit.base).found;
    const inSummary = redact(summary, edit.base).found.length > 0 ? ["The summary"] : [];
    const found = [...inText, ...inSummary];
    if (found.length > 0) setSecrets({ found, asNew });
    else action.run(() => steps.save({ asNew }));
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (canSave) save();
  };
  const exit = (): void => leave(concept ? path : "/");
  return (
    <div class="stack">
      <ReadOnly to="edit" />
      {secrets && (
        <SecretsQuestion
          found={secrets.found}
          onSave={(keepSecrets) => steps.save({ keepSecrets, asNew: secrets.asNew })}
          onClose={() => setSecrets(undefined)}
        />
      )}
      {movedOn && concept && (
        <>
          <Notice
            tone="warn"
            action={
              <Button small onClick={() => action.run(steps.merge)}>
                Merge now
              </Button>
            }
          >
            <strong>This concept changed while you were editing.</strong> Saving merges the two.
          </Notice>
          <details class="box fold">
            <summary>The other change</summary>
            <div class="box-body">
              <FileDiff path={path} before={edit.base} after={withLineFeeds(concept.raw)} />
            </div>
          </details>
        </>
      )}
      {movedOn && !concept && (
        <Notice
          tone="warn"
          action={
            <Button small onClick={() => save(true)}>
              Save here anew
            </Button>
          }
        >
          <strong>This concept was moved or deleted while you were editing.</strong> If it was moved, saving follows it.
        </Notice>
      )}
      <div>
        <Segments label="Editor" options={MODES} value={mode} onChange={setMode} />
      </div>
      <textarea
        ref={area}
        class="editor"
        aria-label="Markdown"
        hidden={mode !== "write"}
        spellcheck={false}
        readOnly={!signedIn || action.busy}
        value={edit.text}
        onInput={(event) => update({ text: event.currentTarget.value })}
        onKeyDown={(event) => (event.ctrlKey || event.metaKey) && /^(?:s|Enter)$/.test(event.key) && submit(event)}
      />
      {mode === "preview" && (
        <div class="box box-body">
          <Markdown
            document
            text={edit.text.replace(/^---\n[\s\S]*?\n---(?:\n|$)/, "")}
            from={path}
            links={concept?.links}
          />
        </div>
      )}
      {mode === "changes" && <FileDiff path={path} before={edit.hash && edit.base} after={edit.text} />}
      {signedIn && (
        <div class="row editor-actions">
          {failure}
          <input
            class="grow"
            aria-label="Summary"
            placeholder="What changed? (optional, for the log)"
            maxLength={500}
            readOnly={action.busy}
            value={summary}
            onInput={(event) => update({ summary: event.currentTarget.value })}
            onKeyDown={(event) => event.key === "Enter" && submit(event)}
          />
          {isTyped ? (
            <Confirm title="Discard your edit?" confirm="Discard" tone="danger" onConfirm={async () => exit()}>
              <p>What you have typed is dropped. No file changes.</p>
            </Confirm>
          ) : (
            <Button onClick={exit}>Cancel</Button>
          )}
          <Button tone="primary" disabled={!canSave} busy={action.busy} onClick={() => save()}>
            Save
          </Button>
        </div>
      )}
    </div>
  );
}

/** Once the text area is shown, puts the cursor on the address's `line` or `find`, or at the end of a new concept. */
function useCursor(shown: boolean, isNew: boolean) {
  const ref = useRef<HTMLTextAreaElement>(null);
  const [{ line, find }] = useParams();
  useEffect(() => {
    const area = ref.current;
    if (!area) return;
    const lines = area.value.split("\n");
    const sought = find ? lines.findIndex((text) => text.includes(find)) : Number(line ?? 0) - 1;
    const at = sought >= 0 ? sought : isNew ? lines.length - 1 : 0;
    const start = lines.slice(0, at).reduce((offset, text) => offset + text.length + 1, 0);
    area.setSelectionRange(start, start);
    area.focus();
  }, [shown]);
  return ref;
}
