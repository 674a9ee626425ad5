import { messageOf } from "@librarian/base/errors";
import type { ProposalBrief } from "../../../src/dreams/review-types.ts";
import { request, withQuery, writes } from "../kit/api.ts";
import { Dialog, navigate, toast } from "../kit/index.ts";
import { keep, recall, Store } from "../kit/state/store.ts";

export const MODES = ["add", "update", "maintain", "import"] as const;
export type Mode = (typeof MODES)[number];

const MAX_CHARS = 250_000;

/** How this tab's latest request for a proposal stands. It outlives the dialog, since a worker may take minutes. */
export const asking = new Store<{ busy?: boolean; nothing?: string; warning?: string; error?: string; mode?: Mode }>(
  {},
);

/** Asks for a proposal, and resolves to whether one was made. */
export async function ask(url: string, body: BodyInit = "{}", mode?: Mode, query = {}): Promise<boolean> {
  asking.set({ busy: true });
  try {
    const response = await request(withQuery(url, { ...query, brief: 1 }), {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    const { proposal, reason, error }: { proposal?: ProposalBrief; reason?: string; error?: string } =
      await response.json();
    asking.set(proposal ? {} : error ? { error, mode } : { nothing: reason ?? "There was nothing to change." });
    if (proposal) toast("A proposal is ready for your review.");
    if (proposal && location.pathname.startsWith("/dreams")) navigate(`/dreams/${proposal.id}`);
    return proposal !== undefined;
  } catch (error) {
    asking.set({ error: messageOf(error), mode });
    return false;
  } finally {
    writes.set(writes.value + 1);
  }
}

/** The form of a guided request or an import. */
export function RequestDialog({ mode, onClose }: { mode: Mode; onClose: () => void }) {
  // The words are kept until they have become a proposal, so that a failed worker loses none of them.
  const key = `request:${mode}`;
  const typed: Record<string, string> = JSON.parse(recall(key, "sessionStorage") ?? "{}");
  const guide = async (form: FormData): Promise<void> => {
    const fields = Object.fromEntries([...form].filter(([, value]) => value));
    keep(key, JSON.stringify(fields), "sessionStorage");
    ask("/api/dreams/guided", JSON.stringify({ mode, ...fields }), mode).then(
      (made) => made && keep(key, undefined, "sessionStorage"),
    );
  };
  // The file is sent as it is: it may be larger than a string can be.
  const upload = async (form: FormData): Promise<void> => {
    const file = form.get("file") as File;
    ask("/api/dreams/import", file, mode, { name: file.name, strategy: form.get("strategy") });
  };
  const text = (name: string, label: string, placeholder: string, required = true) => (
    <label class="field">
      {label}
      <textarea
        name={name}
        rows={required ? 6 : 3}
        maxLength={MAX_CHARS}
        required={required}
        placeholder={placeholder}
        defaultValue={typed[name]}
      />
    </label>
  );
  const titles = {
    add: "Add to the memory",
    update: "Update the memory",
    maintain: "Maintain the memory",
    import: "Import a file",
  };
  return (
    <Dialog title={titles[mode]} confirm="Propose" onConfirm={mode === "import" ? upload : guide} onClose={onClose}>
      {mode === "add" && (
        <>
          {text("content", "What should be remembered?", "Staging is rebuilt every night at 02:00 UTC.")}
          <label class="field">
            Suggested path (optional)
            <input name="suggestedPath" placeholder="/runbooks/staging.md" defaultValue={typed.suggestedPath} />
          </label>
        </>
      )}
      {mode === "update" && text("instruction", "What has changed?", "Deploys have moved from Tuesdays to Thursdays.")}
      {mode === "maintain" && text("focus", "Focus (optional)", "Merge the duplicates under /decisions.", false)}
      {mode === "import" && <ImportFields />}
      <p class="fine">Nothing is written until you have reviewed the diff and applied it.</p>
    </Dialog>
  );
}

function ImportFields() {
  return (
    <>
      <label class="field">
        Export file or Markdown note
        <input name="file" type="file" accept=".json,.md,application/json,text/markdown" required />
      </label>
      <fieldset class="choices" aria-label="Strategy">
        <label>
          <input type="radio" name="strategy" value="merge" defaultChecked />
          <span>
            <strong>Merge.</strong> Add and update its concepts, and keep all others.
          </span>
        </label>
        <label>
          <input type="radio" name="strategy" value="replace" />
          <span>
            <strong>Replace.</strong> For an export: also delete every concept that it does not hold.
          </span>
        </label>
      </fieldset>
      <p class="fine">
        For a whole folder, run <code>librarian import &lt;folder&gt;</code>.
      </p>
    </>
  );
}
