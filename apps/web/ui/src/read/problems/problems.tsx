import "./problems.css";
import { plural } from "@librarian/base/text";
import type { Committed } from "@librarian/bundle";
import { CircleCheck, MoonStar, Wrench } from "lucide-preact";
import type { Validation } from "../../../../src/routes/api-types.ts";
import {
  Box,
  Button,
  Confirm,
  count,
  Empty,
  Notice,
  Paged,
  pathHref,
  post,
  ReadOnly,
  toast,
  useAction,
  useSession,
} from "../../kit/index.ts";
import { findingsOf, type Row } from "./findings.tsx";

/** What is wrong or unfinished in the bundle, each entry with the actions that settle it. */
export function Problems({ health }: { health: Validation }) {
  const { signedIn } = useSession();
  const findings = findingsOf(health);
  const untyped = health.problems.filter(({ kind }) => kind === "untyped").length;
  const row = ({ path, detail, actions }: Row) => (
    <li key={path + detail} class="with-actions">
      <div>
        <a class="mono" href={pathHref(path)}>
          {path}
        </a>{" "}
        <span class="muted">{detail}</span>
      </div>
      {signedIn && (
        <fieldset class="row" aria-label={`Settle ${path}`}>
          {actions()}
        </fieldset>
      )}
    </li>
  );
  return (
    <>
      {findings.length === 0 && (
        <Empty icon={CircleCheck} title="All is in order">
          <p>No conflicts, broken links, orphans, stale concepts or unfiled notes.</p>
          <Button href="/changes">See what changed lately</Button>
        </Empty>
      )}
      {findings.length > 0 && (signedIn ? <Repairs /> : <ReadOnly to="settle these" />)}
      {findings.map(({ title, about, rows }) => (
        <Box
          key={title}
          title={
            <span class="row">
              {title} <span class="counter">{count(rows.length)}</span>
            </span>
          }
          actions={<span class="fine">{about}</span>}
        >
          <Paged items={rows} step={15}>
            {(shown) => <ul class="list">{shown.map(row)}</ul>}
          </Paged>
        </Box>
      ))}
      {untyped > 0 && <Untyped notes={untyped} />}
    </>
  );
}

/** The ways to settle many problems at once. */
function Repairs() {
  const { backend } = useSession();
  const repair = useAction(async () => {
    const changes = await post<Committed[]>("/api/problems/repair");
    const files = changes.flatMap((change) => change.files).length;
    const warnings = changes.flatMap((change) => change.warnings);
    toast(
      files > 0 ? `Repaired ${plural(files, "file")}.` : "Nothing here can be repaired without your judgement.",
      warnings,
    );
  });
  return (
    <>
      <div class="row repairs">
        <p class="muted">
          Repair mends links to moved notes, broken quoting and index files.
          {backend !== "none" && " A worker can propose more."}
        </p>
        <Button icon={Wrench} busy={repair.busy} onClick={repair.run}>
          Repair
        </Button>
        {backend !== "none" && (
          <Button icon={MoonStar} href="/dreams?new=maintain">
            Maintain
          </Button>
        )}
      </div>
      {repair.error && <Notice tone="bad">{repair.error}</Notice>}
    </>
  );
}

function Untyped({ notes }: { notes: number }) {
  const addTypes = async (): Promise<void> => {
    const { summary, warnings } = await post<Committed>("/api/problems/add-types");
    toast(`${summary}.`, warnings.slice(0, 5));
  };
  return (
    <div class="row untyped">
      <p class="fine">
        {plural(notes, "note has", "notes have")} no <code>type</code>. That is fine here; only other OKF tools need
        one.
      </p>
      {useSession().signedIn && (
        <Confirm
          title="Give each a type?"
          confirm="Add types"
          button={{ small: true, tone: "quiet" }}
          onConfirm={addTypes}
        >
          <p>
            This adds <code>type: Note</code> to the frontmatter of {plural(notes, "file")}, as one change that you can
            undo.
          </p>
        </Confirm>
      )}
    </div>
  );
}
