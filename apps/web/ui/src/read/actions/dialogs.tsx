import { plural } from "@librarian/base/text";
import type { Committed } from "@librarian/bundle";
import { Dialog, Notice, navigate, pathHref, post, toast } from "../../kit/index.ts";
import { unescapeUrl } from "../../kit/router.ts";
import { useUnsavedEdits } from "../editor/unsaved-edits.ts";
import { type ActionProps, act } from "./concept-action.tsx";
import { SuggestingField } from "./suggesting-field.tsx";

export function VerifyDialog({ concept, onClose }: ActionProps) {
  const verify = () => act("verify", concept, {}, "Marked as verified.");
  return (
    <Dialog title="Mark as verified?" confirm="Mark verified" tone="good" onConfirm={verify} onClose={onClose}>
      <p>
        You say that you have read <strong>{concept.title}</strong> and that it is right. Agents will see it as
        human-reviewed until its text changes.
      </p>
    </Dialog>
  );
}

/** Moves or renames a concept. An inbox note is filed by moving it out. */
export function MoveDialog({ concept, onClose }: ActionProps) {
  const edits = useUnsavedEdits();
  const files = concept.path.startsWith("/inbox/") && concept.type === "Inbox Note";
  const move = async (form: FormData): Promise<void> => {
    const input = { ...Object.fromEntries(form), to: String(form.get("to")).trim() };
    const { path } = await act<Committed & { path: string }>("move", concept, input, files ? "Filed." : "Saved.");
    const unsaved = edits.get(concept.path);
    if (unsaved && !edits.get(path)) {
      edits.set(concept.path);
      edits.set(path, { ...unsaved, merge: undefined });
    }
    if (isShown(concept.path)) navigate(pathHref(path), { replace: true });
  };
  return (
    <Dialog
      title={files ? "File this note" : "Move or rename"}
      confirm={files ? "File" : "Apply"}
      onConfirm={move}
      onClose={onClose}
    >
      <label class="field">
        Title
        <input name="title" required maxLength={500} autocomplete="off" defaultValue={concept.title} />
      </label>
      <label class="field">
        Path
        <input
          name="to"
          required
          autocomplete="off"
          spellcheck={false}
          defaultValue={files ? concept.path.slice("/inbox".length) : concept.path}
        />
      </label>
      {files && <SuggestingField label="Type" name="type" among="types" initial="Note" />}
      <p class="muted">
        {files ? "Its words stay as they are. " : "Links to it follow it. "}A path that ends in <code>/</code> keeps the
        file’s name.
      </p>
    </Dialog>
  );
}

export function DeprecateDialog({ concept, onClose }: ActionProps) {
  const deprecated = concept.status !== "deprecated";
  const verb = deprecated ? "Deprecate" : "Reinstate";
  const send = () => act("deprecate", concept, { deprecated }, `${verb}d.`);
  return (
    <Dialog title={`${verb} this note?`} confirm={verb} onConfirm={send} onClose={onClose}>
      <p>
        <strong>{concept.title}</strong>{" "}
        {deprecated
          ? "stays for the record. Search ranks it below current notes, and it is no longer given to agents unasked."
          : "counts as current again."}
      </p>
    </Dialog>
  );
}

export function DeleteDialog({ concept, onClose }: ActionProps) {
  const send = async (): Promise<void> => {
    await act("delete", concept, {}, "Deleted. Its history can undo that.");
    if (isShown(concept.path)) navigate(pathHref(concept.path, "history"), { replace: true });
  };
  return (
    <Dialog title="Delete this note?" confirm="Delete" tone="danger" onConfirm={send} onClose={onClose}>
      <p>
        <span class="mono verbatim">{concept.path}</span> is deleted. Its text stays in history, so you can undo this.
      </p>
      <BreakingLinks count={concept.backlinks.length} />
    </Dialog>
  );
}

/** Forgets a concept. With no `concept`, it forgets what history holds of one that is deleted. */
export function ForgetDialog({ path, concept, onClose }: Partial<ActionProps> & { path: string; onClose: () => void }) {
  const edits = useUnsavedEdits();
  const send = async (): Promise<void> => {
    const { text, paths } = await post<{ text: string; paths: string[] }>("/api/forget", {
      path,
      hash: concept?.hash ?? null,
    });
    for (const name of paths) edits.set(name);
    // The reply says what Git and other clones still hold, so it stays until it is dismissed.
    toast("Forgotten.", [text]);
    navigate("/read", { replace: true });
  };
  return (
    <Dialog title="Forget this note for good?" confirm="Forget" tone="danger" onConfirm={send} onClose={onClose}>
      <p>
        <span class="mono verbatim">{path}</span> is removed, with its history, its lines in the log, and its text in
        proposals and traces. Git commits and other clones keep their copies.
      </p>
      <BreakingLinks count={concept?.backlinks.length ?? 0} />
      <label class="row">
        <input type="checkbox" required /> I know that this cannot be undone
      </label>
    </Dialog>
  );
}

function BreakingLinks({ count }: { count: number }) {
  return count > 0 ? <Notice tone="warn">The links to it from {plural(count, "note")} will break.</Notice> : null;
}

/** Whether the page is that of this concept, and not a list that names it. */
function isShown(path: string): boolean {
  return (
    unescapeUrl(location.pathname)
      .replace(/^\/\w+/, "")
      .normalize() === path.normalize()
  );
}
