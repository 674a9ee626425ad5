import "./diff.css";
import { plural } from "@librarian/base/text";
import { ChevronDown, ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Button, SearchBox, Segments } from "../kit/controls.tsx";
import { count } from "../kit/format.ts";
import { pathHref } from "../kit/router.ts";
import { keep, recall, Store, useStore } from "../kit/state/store.ts";
import { Badge, Paged } from "../kit/surfaces.tsx";
import { compare } from "./compare.ts";
import { Rows } from "./rows.tsx";

/** A file before and after. `null` is absent. */
export interface TextEdit {
  path: string;
  before: string | null;
  after: string | null;
  /** Why this file changes. */
  summary?: string;
}

const FILES_AT_ONCE = 20;
const layout = new Store(recall("diff") === "split" ? "split" : "unified");
layout.subscribe(() => keep("diff", layout.value));
const narrowScreen = matchMedia("(max-width: 860px)");
const narrow = new Store(narrowScreen.matches);
narrowScreen.addEventListener("change", () => narrow.set(narrowScreen.matches));

/** Several files' diffs, with the choice between one column and two. `linked` makes each path a link to its concept. */
export function DiffList(props: { edits: TextEdit[]; title?: string; linked?: (edit: TextEdit) => boolean }) {
  const { edits, title = `${plural(edits.length, "file")} changed`, linked } = props;
  const [filter, setFilter] = useState("");
  // Deletions come last: they mostly follow from the edits, as when a note has been filed or a duplicate merged.
  const matching = edits
    .filter(({ path }) => path.toLowerCase().includes(filter.toLowerCase()))
    .sort((a, b) => Number(a.after === null) - Number(b.after === null));
  const tally = Object.entries({
    new: edits.filter((edit) => edit.before === null).length,
    edited: edits.filter((edit) => edit.before !== null && edit.after !== null).length,
    deleted: edits.filter((edit) => edit.after === null).length,
  }).flatMap(([word, files]) => (files ? [`${count(files)} ${word}`] : []));
  return (
    <div class="stack diff-list">
      <div class="row">
        <h2>{title}</h2>
        <span class="muted grow nowrap">{tally.length > 1 && tally.join(", ")}</span>
        {edits.length > FILES_AT_ONCE && <SearchBox label="Filter files" value={filter} onChange={setFilter} />}
        <LayoutChoice />
      </div>
      <Paged items={matching} step={FILES_AT_ONCE}>
        {(shown) => shown.map((edit) => <FileDiff key={edit.path} {...edit} linked={linked?.(edit)} />)}
      </Paged>
    </div>
  );
}

/** The choice between one column and two, on a screen that has room for two. */
export function LayoutChoice() {
  const chosen = useStore(layout);
  if (useStore(narrow)) return null;
  return (
    <Segments
      label="Diff layout"
      options={{ unified: "Unified", split: "Split" }}
      value={chosen as "unified" | "split"}
      onChange={(value) => layout.set(value)}
    />
  );
}

interface FrameProps extends Pick<TextEdit, "path" | "summary"> {
  /** Makes the path a link to its concept. */
  linked?: boolean;
  /** These stand in the header: after the path, and at its end. */
  badges?: ComponentChildren;
  actions?: ComponentChildren;
}

/** One file's exact diff, with changed lines and words highlighted. `instead` takes the place of the lines. */
export function FileDiff({
  before,
  after,
  instead,
  actions,
  ...frame
}: TextEdit & FrameProps & { instead?: ComponentChildren }) {
  const isBinary = !/\.md$/i.test(frame.path) && [before, after].some((text) => text?.includes("\0"));
  const { blocks, added, removed } = useMemo(
    () => (isBinary ? compare("", "") : compare(before ?? "", after ?? "")),
    [before, after, isBinary],
  );
  const chosen = useStore(layout);
  const isNarrow = useStore(narrow);
  const lines = (): ComponentChildren => {
    if (isBinary) return <p class="diff-note">It is not text, so there is no diff.</p>;
    if (added + removed === 0)
      return <p class="diff-note">{before === after ? "The text is the same." : "The file is empty."}</p>;
    return <Rows blocks={blocks} split={chosen === "split" && !isNarrow && before !== null && after !== null} />;
  };
  const end = (
    <>
      {added > 0 && <span class="plus">+{count(added)}</span>}
      {removed > 0 && <span class="minus">−{count(removed)}</span>}
      {actions}
    </>
  );
  return (
    <FileFrame {...frame} isNew={before === null} isDeleted={after === null} actions={end}>
      {instead || lines()}
    </FileFrame>
  );
}

/** The box around what changes in one file, with a header that folds it. */
export function FileFrame(props: FrameProps & { isNew: boolean; isDeleted: boolean; children: ComponentChildren }) {
  const { path, summary, linked } = props;
  const [open, setOpen] = useState(true);
  return (
    <section class="diff" aria-label={`Changes to ${path}`}>
      <header>
        <Button
          small
          tone="quiet"
          icon={open ? ChevronDown : ChevronRight}
          label={`${open ? "Collapse" : "Expand"} ${path}`}
          onClick={() => setOpen(!open)}
        />
        <span class="mono diff-path">{linked ? <a href={pathHref(path)}>{path}</a> : path}</span>
        {props.isNew && <Badge tone="good">New</Badge>}
        {props.isDeleted && <Badge tone="bad">Deleted</Badge>}
        {props.badges}
        <span class="diff-stat">{props.actions}</span>
      </header>
      {open && summary && <p class="diff-note">{summary}</p>}
      {open && props.children}
    </section>
  );
}
