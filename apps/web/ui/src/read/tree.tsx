import "./tree.css";
import { ChevronRight } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { OtherChildren, TreeConcept, TreeFolder } from "../../../src/routes/api-types.ts";
import { count, navigate, pathHref, useApi } from "../kit/index.ts";

/** A folder shows this many children at a time. */
const STEP = 200;
/** How many large folders keep the page that they were turned to. */
const KEPT_PAGES = 10;

type Item = TreeFolder | TreeConcept | { kind: "more"; path: string; next: string; label: string };
type Row = Item & { level: number };

/** Loads the tree with one page of each folder. `show` turns to the pages that hold a path. */
export function useTree(first: string) {
  const [shown, setShown] = useState([first]);
  const query = new URLSearchParams([["limit", String(STEP)], ...shown.map((path) => ["at", path])]);
  const tree = useApi<TreeFolder>(`/api/tree?${query}`, { keep: true });
  const show = (path: string): void => setShown([...new Set([path, ...shown])].slice(0, KEPT_PAGES));
  return { tree, show };
}

/** The bundle's folders and concepts. It is one stop for the Tab key, and the arrow keys move inside it. */
export function Tree({ root, current, show }: { root: TreeFolder; current: string; show: (path: string) => void }) {
  const ref = useRef<HTMLDivElement>(null);
  const [toggled, setToggled] = useState(new Map<string, boolean>());
  const [focused, setFocused] = useState(current);
  const isOpen = (path: string): boolean => toggled.get(path) ?? root.concepts <= 30;
  const toggle = (path: string): void => setToggled(new Map(toggled).set(path, !isOpen(path)));

  const isListed = useMemo(() => lists(root, current), [root, current]);
  useEffect(() => {
    if (!isListed && current !== "/") show(current);
  }, [current]);
  useEffect(() => {
    const opened = new Map(toggled);
    const names = current.split("/");
    for (let depth = 2; depth <= names.length; depth++) opened.set(names.slice(0, depth).join("/"), true);
    setToggled(opened);
    setFocused(current);
    requestAnimationFrame(() => showCurrent(ref.current));
  }, [current, isListed]);

  const rows = useMemo(() => rowsOf(root, 1, isOpen), [root, toggled]);
  const stop = rows.some(({ path }) => path === focused) ? focused : rows[0]?.path;
  const act = (row: Row): void => {
    if (row.kind === "concept") navigate(pathHref(row.path));
    else if (row.kind === "directory") toggle(row.path);
    else show(row.next);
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

function lists(folder: TreeFolder, path: string): boolean {
  return folder.children.some((child) => child.path === path || (child.kind === "directory" && lists(child, path)));
}

function rowsOf(
  { path, children, before, after }: TreeFolder,
  level: number,
  isOpen: (path: string) => boolean,
): Row[] {
  const more = (side: string, others?: OtherChildren): Row[] =>
    others
      ? [{ kind: "more", path: `${path}\n${side}`, next: others.path, label: `${count(others.count)} ${side}…`, level }]
      : [];
  return [
    ...more("before", before),
    ...children.flatMap((child) => [
      { ...child, level },
      ...(child.kind === "directory" && isOpen(child.path) ? rowsOf(child, level + 1, isOpen) : []),
    ]),
    ...more("more", after),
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
