import "./diff.css";
import { plural } from "@librarian/base/text";
import { ChevronDown, ChevronRight } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { Button, SearchBox, Segments } from "../kit/controls.tsx";
import { count } from "../kit/format.ts";
import { pathHref } from "../kit/router.ts";
import { keep, recall, Store, useStore } from "../kit/store.ts";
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
  const chosen = useStore(layout);
  const isNarrow = useStore(narrow);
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
        {!isNarrow && (
          <Segments
            label="Diff layout"
            options={{ unified: "Unified", split: "Split" }}
            value={chosen as "unified" | "split"}
            onChange={(value) => layout.set(value)}
          />
        )}
      </div>
      <Paged items={matching} step={FILES_AT_ONCE}>
        {(shown) => shown.map((edit) => <FileDiff key={edit.path} {...edit} linked={linked?.(edit)} />)}
      </Paged>
    </div>
  );
}

/** One file's exact diff, with changed lines and words highlighted. */
export function FileDiff({ path, before, after, summary, linked }: TextEdit & { linked?: boolean }) {
  const [open, setOpen] = useState(true);
  const { blocks, added, removed } = useMemo(() => compare(before ?? "", after ?? ""), [before, after]);
  const chosen = useStore(layout);
  const isNarrow = useStore(narrow);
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
        {before === null && <Badge tone="good">New</Badge>}
        {after === null && <Badge tone="bad">Deleted</Badge>}
        <span class="diff-stat">
          {added > 0 && <span class="plus">+{count(added)}</span>}
          {removed > 0 && <span class="minus">−{count(removed)}</span>}
        </span>
      </header>
      {open && summary && <p class="diff-note">{summary}</p>}
      {open && added + removed === 0 && (
        <p class="diff-note">{before === after ? "The text is the same." : "The file is empty."}</p>
      )}
      {open && added + removed > 0 && (
        <Rows blocks={blocks} split={chosen === "split" && !isNarrow && before !== null && after !== null} />
      )}
    </section>
  );
}
