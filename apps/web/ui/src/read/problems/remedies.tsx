import { clip } from "@librarian/base/text";
import { useState } from "preact/hooks";
import type { ConceptPage as Concept } from "../../../../src/routes/api-types.ts";
import { Button, Confirm, Dialog, FileDiff, Loaded, Notice, Snippet, useAction, useSession } from "../../kit/index.ts";
import { useHits } from "../../search/hits.tsx";
import { type ActionProps, act, loadConcept } from "../actions/concept-action.tsx";
import { withLineFeeds } from "../editor/unsaved-edits.ts";

const LINK_CHOICES = 6;

export function StillTrueDialog({ concept, onClose }: ActionProps) {
  const hasExpired = concept.stale.some((reason) => reason.startsWith("it expired"));
  const send = (form: FormData) =>
    act("problems/still-true", concept, { until: form.get("until") || undefined }, "Confirmed.");
  return (
    <Dialog
      title={`Is “${concept.title}” still true?`}
      confirm="Still true"
      tone="good"
      onConfirm={send}
      onClose={onClose}
    >
      <p>
        It is marked as stale because {concept.stale.join("; ")}. Confirming takes the mark off, and changes none of its
        text.
      </p>
      {hasExpired && (
        <label class="field">
          Check it again on
          <input name="until" type="date" />
          <span class="fine">Leave this empty if it does not expire.</span>
        </label>
      )}
    </Dialog>
  );
}

/** Adds a link from an orphan to a note that the person chooses. Those nearest to its title are offered first. */
export function LinkDialog({ concept, onClose }: ActionProps) {
  const [words, setWords] = useState("");
  const related = useHits({ q: words || concept.title }, LINK_CHOICES + 1);
  const send = async (form: FormData): Promise<void> => {
    if (!form.has("to")) throw new Error("Find the note to link to, and choose it.");
    await act("problems/link", concept, { to: form.get("to") }, "Linked.");
  };
  return (
    <Dialog title={`Link “${concept.title}” to a note`} confirm="Link" onConfirm={send} onClose={onClose}>
      <label class="field">
        Find a note
        <input type="search" autocomplete="off" onInput={(event) => setWords(event.currentTarget.value)} />
      </label>
      <Loaded query={related}>
        {(hits) => {
          const others = hits.filter(({ path }) => path !== concept.path).slice(0, LINK_CHOICES);
          if (others.length === 0) return <p class="muted">No other note matches. Type some of its words.</p>;
          return others.map(({ path, title }) => (
            <label key={path} class="pick">
              <input type="radio" name="to" value={path} />
              <span class="truncate">
                {title} <span class="fine">{path}</span>
              </span>
            </label>
          ));
        }}
      </Loaded>
      <p class="fine">A “See also” line is added at its end.</p>
    </Dialog>
  );
}

export function Utf8Dialog({ concept, onClose }: ActionProps) {
  const send = () => act("problems/utf-8", concept, {}, "Saved as UTF-8.");
  const samples = concept.raw.split("\n").filter((line) => /\P{ASCII}/u.test(line));
  return (
    <Dialog title="Save it as UTF-8?" confirm="Convert" onConfirm={send} onClose={onClose}>
      <p>Convert it only if these letters are right. If they are not, it has another encoding: use your own editor.</p>
      <pre class="verbatim sample">{clip(samples.join("\n"), 600)}</pre>
    </Dialog>
  );
}

/** Compares a second version with its original, and keeps one of them. */
export function ChooseVersion({ path, original }: { path: string; original: string }) {
  const [versions, setVersions] = useState<[Concept, Concept]>();
  const open = useAction(async () => setVersions(await Promise.all([loadConcept(original), loadConcept(path)])));
  return (
    <>
      <Button small busy={open.busy} onClick={open.run}>
        Compare
      </Button>
      {open.error && <Notice tone="bad">{open.error}</Notice>}
      {versions && (
        <VersionsDialog original={versions[0]} concept={versions[1]} onClose={() => setVersions(undefined)} />
      )}
    </>
  );
}

function VersionsDialog({ original, concept, onClose }: ActionProps & { original: Concept }) {
  const send = (form: FormData) =>
    act("problems/choose-version", concept, { originalHash: original.hash, keep: form.get("keep") }, "Settled.");
  return (
    <Dialog title="Which version is right?" confirm="Keep it" onConfirm={send} onClose={onClose}>
      <FileDiff path={original.path} before={withLineFeeds(original.raw)} after={withLineFeeds(concept.raw)} />
      <label class="pick">
        <input type="radio" name="keep" value="original" required /> The original (lines marked −)
      </label>
      <label class="pick">
        <input type="radio" name="keep" value="second" required /> The second version (lines marked +)
      </label>
      <p class="fine">The other stays in history. To keep parts of both, edit one of them first.</p>
    </Dialog>
  );
}

/** For a file that the editor here cannot open: says where it is. */
export function OutsideEdit({ path, message }: { path: string; message: string }) {
  const { bundleRoot } = useSession();
  return (
    <Confirm
      title="Mend it outside Librarian"
      confirm="Done"
      button={{ small: true, children: "How to mend" }}
      onConfirm={async () => {}}
    >
      <p>{message}</p>
      <p class="muted">It cannot be edited in the browser. It is at:</p>
      <Snippet text={bundleRoot + path} />
    </Confirm>
  );
}
