import type { FileProblem } from "@librarian/bundle";
import type { ComponentChildren } from "preact";
import type { Validation } from "../../../../src/routes/api-types.ts";
import { Button, pathHref, withQuery } from "../../kit/index.ts";
import { ActionButton } from "../actions/concept-action.tsx";
import { DeleteDialog, DeprecateDialog, MoveDialog } from "../actions/dialogs.tsx";
import { isReserved } from "../reserved.tsx";
import { ChooseVersion, LinkDialog, OutsideEdit, StillTrueDialog, Utf8Dialog } from "./remedies.tsx";

export interface Row {
  path: string;
  detail?: string;
  /** The buttons that settle it. */
  actions: () => ComponentChildren;
}

interface Finding {
  title: string;
  about: string;
  rows: Row[];
}

/** What is wrong or unfinished, by kind. */
export function findingsOf({
  problems,
  brokenLinks,
  stale,
  orphans,
  inbox,
  conflicts,
  originals,
}: Validation): Finding[] {
  const inConflict = new Set(conflicts);
  return [
    {
      title: "Conflicts",
      about: "Second versions of files that changed in two places, and files with Git’s conflict markers.",
      rows: conflicts.map((path) => conflictRow(path, originals[path])),
    },
    {
      title: "Broken links",
      about: "Links to concepts that do not exist.",
      rows: brokenLinks.map(({ from, target }) => brokenLinkRow(from, target)),
    },
    {
      title: "Stale",
      about: "Past their date, or their sources have changed.",
      rows: stale.map(({ path, reasons }) => ({
        path,
        detail: reasons.join("; "),
        actions: () => (
          <>
            <ActionButton path={path} dialog={StillTrueDialog}>
              Still true
            </ActionButton>
            <Edit path={path} />
            <ActionButton path={path} dialog={DeprecateDialog}>
              Deprecate
            </ActionButton>
          </>
        ),
      })),
    },
    {
      title: "Inbox",
      about: "Captured and searchable, but not yet filed.",
      rows: inbox.map((path) => ({
        path,
        actions: () => (
          <>
            <ActionButton path={path} dialog={MoveDialog}>
              File
            </ActionButton>
            <Delete path={path} />
          </>
        ),
      })),
    },
    {
      title: "Orphans",
      about: "No link leads in or out.",
      rows: orphans.map((path) => ({
        path,
        actions: () => (
          <>
            <ActionButton path={path} dialog={LinkDialog}>
              Link
            </ActionButton>
            <Delete path={path} />
          </>
        ),
      })),
    },
    {
      title: "Format",
      about: "These files depart from the Open Knowledge Format.",
      rows: problems
        .filter(({ path, kind }) => kind !== "untyped" && !(kind === "conflict" && inConflict.has(path)))
        .map((problem) => ({
          path: problem.path,
          detail: `line ${problem.line}: ${problem.message}`,
          actions: () => <FormatRemedy {...problem} />,
        })),
    },
  ].filter(({ rows }) => rows.length > 0);
}

function conflictRow(path: string, original?: string): Row {
  if (original) {
    return {
      path,
      detail: `is a second version of ${original}`,
      actions: () => <ChooseVersion path={path} original={original} />,
    };
  }
  const actions = () => (
    <>
      <Edit path={path} find="<<<<<<<" />
      <ActionButton path={path} dialog={MoveDialog}>
        Rename
      </ActionButton>
      <Delete path={path} />
    </>
  );
  return { path, actions };
}

function brokenLinkRow(from: string, target: string): Row {
  const name = target.replace(/\.md$/i, "");
  const actions = () => (
    <>
      <Edit path={from} find={name.slice(name.lastIndexOf("/") + 1)} />
      {!/(?:^|\/)\./.test(name) && (
        <Button small href={pathHref(`/${name.replace(/^\//, "")}.md`, "edit")}>
          Write the missing note
        </Button>
      )}
    </>
  );
  return { path: from, detail: `links to ${target}`, actions };
}

function FormatRemedy({ path, line, message, kind }: FileProblem) {
  const isConcept = /\.md$/i.test(path) && !isReserved(path);
  if (!isConcept || kind === "unreadable") return <OutsideEdit path={path} message={message} />;
  if (kind === "windows-1252")
    return (
      <ActionButton path={path} dialog={Utf8Dialog}>
        Convert
      </ActionButton>
    );
  if (kind === "too-deep")
    return (
      <ActionButton path={path} dialog={MoveDialog}>
        Move
      </ActionButton>
    );
  return <Edit path={path} line={line} />;
}

function Edit({ path, ...cursor }: { path: string; line?: number; find?: string }) {
  return (
    <Button small href={withQuery(pathHref(path, "edit"), cursor)}>
      Edit
    </Button>
  );
}

function Delete({ path }: { path: string }) {
  return (
    <ActionButton path={path} dialog={DeleteDialog}>
      Delete
    </ActionButton>
  );
}
