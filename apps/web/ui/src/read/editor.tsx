import { REDACTED, redact } from "@librarian/base/redact";
import type { Committed } from "@librarian/bundle";
import { applyPatch, structuredPatch } from "diff";
import { useEffect, useState } from "preact/hooks";
import type { ConceptPage as Concept } from "../../../src/routes/api-types.ts";
import {
  Button,
  Confirm,
  Dialog,
  FileDiff,
  Loaded,
  Markdown,
  Notice,
  navigate,
  pathHref,
  post,
  type Query,
  ReadOnly,
  Segments,
  toast,
  useAction,
  useSession,
} from "../kit/index.ts";
import { keep, recall } from "../kit/store.ts";

/** An edit under way: the version that it started from, and the text so far. */
interface Draft {
  hash: string;
  base: string;
  text: string;
}

const MODES = { write: "Write", preview: "Preview", changes: "Changes" };
const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, "\n");

/** Edits a concept's whole text. What is typed stays in this tab until it is saved or discarded. */
export function Editor({ path, query }: { path: string; query: Query<Concept> }) {
  const { signedIn } = useSession();
  const key = `draft:${path}`;
  const [typed, setTyped] = useState<Draft | undefined>(
    () => JSON.parse(recall(key, "sessionStorage") ?? "null") ?? undefined,
  );
  const [mode, setMode] = useState<keyof typeof MODES>("write");
  const [summary, setSummary] = useState("");
  const [typedSecrets, setTypedSecrets] = useState<string[]>([]);
  const concept = query.data;
  const stored = concept && withLineFeeds(concept.raw);
  const draft = typed ?? (concept && { hash: concept.hash, base: stored ?? "", text: stored ?? "" });

  const update = (next?: Draft): void => {
    const changed = next?.text === next?.base ? undefined : next;
    keep(key, changed && JSON.stringify(changed), "sessionStorage");
    setTyped(changed);
  };
  const leave = (): void => {
    update(undefined);
    navigate(pathHref(path));
  };
  const send = async (keepSecrets: boolean): Promise<void> => {
    const edit = { path, hash: draft?.hash, raw: draft?.text, summary, keepSecrets };
    const { warnings } = await post<Committed>("/api/concept", edit);
    toast("Saved.", warnings);
    leave();
  };
  const save = useAction(async () => {
    const inText = redact(draft?.text ?? "", draft?.base).found;
    const inSummary = redact(summary, draft?.base).found.length > 0 ? ["The summary"] : [];
    if (inText.length + inSummary.length > 0) setTypedSecrets([...inText, ...inSummary]);
    else await send(false);
  });
  useEffect(() => {
    if (!typed) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [!typed]);

  if (!draft) return <Loaded query={query}>{() => null}</Loaded>;
  const movedOn = typed && !save.busy && (concept ? concept.hash !== typed.hash : query.error?.status === 404);
  const submit = (event: Event): void => {
    event.preventDefault();
    if (typed && signedIn) save.run();
  };
  return (
    <div class="stack">
      <ReadOnly to="edit" />
      {typedSecrets.length > 0 && (
        <SecretsQuestion found={typedSecrets} onSave={send} onClose={() => setTypedSecrets([])} />
      )}
      {movedOn && <MovedOn path={path} draft={typed} concept={concept} onRebase={update} />}
      <div>
        <Segments label="Editor" options={MODES} value={mode} onChange={setMode} />
      </div>
      <textarea
        class="editor"
        aria-label="Markdown"
        hidden={mode !== "write"}
        spellcheck={false}
        readOnly={!signedIn}
        value={draft.text}
        onInput={(event) => update({ ...draft, text: event.currentTarget.value })}
        onKeyDown={(event) => (event.ctrlKey || event.metaKey) && /^(?:s|Enter)$/.test(event.key) && submit(event)}
      />
      {mode === "preview" && (
        <div class="box box-body">
          <Markdown
            document
            text={draft.text.replace(/^---\n[\s\S]*?\n---(?:\n|$)/, "")}
            from={path}
            links={concept?.links}
          />
        </div>
      )}
      {mode === "changes" && <FileDiff path={path} before={draft.base} after={draft.text} />}
      {signedIn && (
        <div class="row editor-actions">
          {save.error && <Notice tone="bad">{save.error}</Notice>}
          <input
            class="grow"
            aria-label="Summary"
            placeholder="What changed? (optional, for the log)"
            maxLength={500}
            value={summary}
            onInput={(event) => setSummary(event.currentTarget.value)}
            onKeyDown={(event) => event.key === "Enter" && submit(event)}
          />
          {typed ? (
            <Confirm title="Discard your edit?" confirm="Discard" tone="danger" onConfirm={async () => leave()}>
              <p>What you have typed is dropped. The file stays as it is.</p>
            </Confirm>
          ) : (
            <Button onClick={leave}>Cancel</Button>
          )}
          <Button tone="primary" disabled={!typed} busy={save.busy} onClick={save.run}>
            Save
          </Button>
        </div>
      )}
    </div>
  );
}

/** Asks whether what looks like a secret in the typed text is to be stored. */
function SecretsQuestion(props: { found: string[]; onSave: (keep: boolean) => Promise<void>; onClose: () => void }) {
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

/** The file is no longer the one that the edit started from. Where the two edits do not overlap, they can be joined. */
function MovedOn(props: { path: string; draft: Draft; concept?: Concept; onRebase: (draft: Draft) => void }) {
  const { path, draft, concept } = props;
  if (!concept)
    return <Notice tone="warn">This concept was deleted while you were editing. Copy what you want to keep.</Notice>;
  const base = withLineFeeds(concept.raw);
  const joined = applyPatch(base, structuredPatch("", "", draft.base, draft.text, "", "", { context: 1 }));
  const rebase = (): void => props.onRebase({ hash: concept.hash, base, text: joined || draft.text });
  return (
    <>
      <Notice
        tone="warn"
        action={
          <Button small onClick={rebase}>
            {joined ? "Merge into my edit" : "Keep my text"}
          </Button>
        }
      >
        <strong>This concept changed while you were editing,</strong> as shown below, so it cannot be saved yet.
        {!joined && " The two edits overlap: copy in what should stay, and then keep your text."}
      </Notice>
      <FileDiff path={path} before={draft.base} after={base} />
    </>
  );
}
