import "./tree.css";
import { ChevronRight } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { TreeConcept, TreeFolder } from "../../../src/routes/api-types.ts";
import { count, navigate, pathHref } from "../kit/index.ts";

/** A folder shows this many children at a time. */
const STEP = 200;

type Item = TreeFolder | TreeConcept | { kind: "more"; path: string; folder: string; offset: number; label: string };
type Row = Item & { level: number };

/** The bundle's folders and concepts. It is one stop for the Tab key, and the arrow keys move inside it. */
export function Tree({ root, current }: { root: TreeFolder; current: string }) {
  const ref = useRef<HTMLDivElement>(null);
  const [toggled, setToggled] = useState(new Map<string, boolean>());
  const [offsets, setOffsets] = useState(new Map<string, number>());
  const [focused, setFocused] = useState(current);
  const isOpen = (path: string): boolean => toggled.get(path) ?? root.concepts <= 30;
  const toggle = (path: string): void => setToggled(new Map(toggled).set(path, !isOpen(path)));

  useEffect(() => {
    const opened = new Map(toggled);
    const moved = new Map(offsets);
    for (let folder: Item | undefined = root; folder?.kind === "directory"; ) {
      const at: number = folder.children.findIndex(({ path }) => `${current}/`.startsWith(`${path}/`));
      opened.set(folder.path, true);
      if (at >= 0) moved.set(folder.path, at - (at % STEP));
      folder = folder.children[at];
    }
    setToggled(opened);
    setOffsets(moved);
    setFocused(current);
    requestAnimationFrame(() => showCurrent(ref.current));
  }, [current]);

  const rows = useMemo(() => rowsOf(root, 1, isOpen, offsets), [root, toggled, offsets]);
  const stop = rows.some(({ path }) => path === focused) ? focused : rows[0]?.path;
  const act = (row: Row): void => {
    if (row.kind === "concept") navigate(pathHref(row.path));
    else if (row.kind === "directory") toggle(row.path);
    else setOffsets(new Map(offsets).set(row.folder, row.offset));
  };
  const onKey = (event: KeyboardEvent, row: Row, at: number): void => {
    const isFolder = row.kind === "directory";
    const parent = rows.findLastIndex((other, index) => index < at && other.level < row.level);
    const moves: Record<string, number | "act"> = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      Home: 0,
      End: rows.length - 1,
      ArrowRight: isFolder && !isOpen(row.path) ? "act" : at + Number(isFolder),
      ArrowLeft: isFolder && isOpen(row.path) ? "act" : parent,
      Enter: "act",
      " ": "act",
    };
    const move = moves[event.key];
    if (move === undefined || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    if (move === "act") act(row);
    else (ref.current?.children[move] as HTMLElement | undefined)?.focus();
  };

  return (
    <div ref={ref} class="tree" role="tree" aria-label="Folders and concepts">
      {rows.map((row, at) => (
        <a
          key={row.path}
          role="treeitem"
          href={row.kind === "concept" ? pathHref(row.path) : undefined}
          class={row.kind === "concept" ? `concept ${row.status}` : `${row.kind}-row`}
          style={{ "--level": row.level - 1 }}
          title={row.kind === "concept" ? row.title : undefined}
          tabIndex={row.path === stop ? 0 : -1}
          aria-level={row.level}
          aria-expanded={row.kind === "directory" ? isOpen(row.path) : undefined}
          aria-selected={row.path === current}
          onFocus={() => setFocused(row.path)}
          onClick={() => row.kind !== "concept" && act(row)}
          onKeyDown={(event) => onKey(event, row, at)}
        >
          {row.kind === "directory" && <ChevronRight size={14} />}
          <span class="truncate">
            {row.kind === "concept" ? row.title : row.kind === "more" ? row.label : row.name}
          </span>
          {row.kind === "directory" && <small>{count(row.concepts)}</small>}
        </a>
      ))}
    </div>
  );
}

function rowsOf(
  folder: TreeFolder,
  level: number,
  isOpen: (path: string) => boolean,
  offsets: Map<string, number>,
): Row[] {
  const { path, children } = folder;
  const wanted = offsets.get(path) ?? 0;
  const from = wanted < children.length ? wanted : 0;
  const after = children.length - from - STEP;
  const more = (side: string, left: number, offset: number): Row[] =>
    left > 0
      ? [{ kind: "more", path: `${path}\n${side}`, folder: path, offset, label: `${count(left)} ${side}…`, level }]
      : [];
  return [
    ...more("before", from, from - STEP),
    ...children
      .slice(from, from + STEP)
      .flatMap((child) => [
        { ...child, level },
        ...(child.kind === "directory" && isOpen(child.path) ? rowsOf(child, level + 1, isOpen, offsets) : []),
      ]),
    ...more("more", after, from + STEP),
  ];
}

/** Scrolls the tree alone. `scrollIntoView` would move the page too. */
function showCurrent(tree: HTMLElement | null): void {
  const row = tree?.querySelector("[aria-selected=true]");
  const pane = tree?.parentElement;
  if (!row || !pane) return;
  const offset = row.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  if (offset < 0 || offset > pane.clientHeight - 28) pane.scrollTop += offset - pane.clientHeight / 3;
}
