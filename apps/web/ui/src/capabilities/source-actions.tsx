import { plural } from "@librarian/base/text";
import { Download, Plus, RefreshCw, Trash2 } from "lucide-preact";
import type { SyncReport } from "../../../src/routes/sources.ts";
import { Button, Confirm, Notice, navigate, post, toast, useAction } from "../kit/index.ts";

const API = "/api/capabilities/sources";

/** Says what a sync did, with all that went wrong. */
function announce({ sources }: SyncReport): void {
  const items = sources.flatMap((source) => source.items);
  const applied = items.filter((item) => item.applied).length;
  const waiting = items.filter(({ applied, status }) => !applied && status !== "unchanged").length;
  const taken = applied > 0 ? `Imported ${plural(applied, "capability", "capabilities")}.` : "Nothing was imported.";
  const troubles = sources.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  toast(waiting > 0 ? `${taken} ${plural(waiting, "change")} waiting.` : taken, troubles);
}

async function add(request: object): Promise<void> {
  const report = await post<SyncReport>(`${API}/add`, request);
  announce(report);
  const hasImported = report.sources.some(({ items }) => items.some(({ applied }) => applied));
  navigate(hasImported ? "/capabilities" : "/capabilities/sources");
}

export function AddSource() {
  const submit = (form: FormData) => add({ address: form.get("address"), id: String(form.get("id")).trim() });
  return (
    <Confirm
      title="Add a source"
      confirm="Add and import"
      button={{ icon: Plus, tone: "primary", children: "Add a source" }}
      onConfirm={submit}
    >
      <label class="field">
        Address
        <input name="address" required placeholder="owner/name" autocomplete="off" spellcheck={false} />
        <span class="fine">A GitHub repository or page, a Git URL, or a folder such as ~/team-skills.</span>
      </label>
      <label class="field">
        Name (optional)
        <input name="id" autocomplete="off" spellcheck={false} />
      </label>
      <p class="muted">
        Its skills are copied and marked unreviewed. Nothing in them is run. Once begun, the import goes on if you close
        this.
      </p>
    </Confirm>
  );
}

/** The button that takes in the skills that the user's clients have. */
export function ImportInstalled() {
  const { run, busy, error } = useAction(() => add({ installed: true }));
  return (
    <>
      <Button icon={Download} busy={busy} onClick={run}>
        Import installed skills
      </Button>
      {error && <Notice tone="bad">{error}</Notice>}
    </>
  );
}

export function SourceActions({ source }: { source: string }) {
  const sync = useAction(async () => announce(await post<SyncReport>(`${API}/sync`, { source })));
  const remove = async (): Promise<void> => {
    await post(`${API}/remove`, { source });
    toast(`Removed the source ${source}.`);
  };
  return (
    <>
      {sync.error && <Notice tone="bad">{sync.error}</Notice>}
      <div class="row tight">
        <Button small icon={RefreshCw} busy={sync.busy} onClick={sync.run}>
          Sync
        </Button>
        <Confirm
          title={`Remove the source ${source}?`}
          confirm="Remove"
          tone="danger"
          button={{ icon: Trash2, small: true, tone: "quiet" }}
          onConfirm={remove}
        >
          <p>
            This deletes <code>sources/{source}.json</code>, and cannot be undone. What it imported stays, and is no
            longer updated.
          </p>
        </Confirm>
      </div>
    </>
  );
}
