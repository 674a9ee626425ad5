import "./graph.css";
import { plural } from "@librarian/base/text";
import { ArrowLeft, BookOpen, Waypoints } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import type { Graph } from "../../../src/routes/api-types.ts";
import {
  Button,
  count,
  Empty,
  Loaded,
  Notice,
  navigate,
  Page,
  Paged,
  pathHref,
  SearchBox,
  Segments,
  useApi,
  useParams,
  useTitle,
  withQuery,
} from "../kit/index.ts";
import { NewNote } from "../read/actions/new-note.tsx";
import { GraphCanvas } from "./canvas.tsx";
import { MAX_NEIGHBOURS, type Network, type Node, neighbourhood, toNetwork } from "./network.ts";

/** One colour for each of the commonest types. They hold up on both backgrounds, and none is the red of a broken link. */
const COLOURS = [
  "#6c63e6",
  "#12a594",
  "#e8873a",
  "#3b9ae8",
  "#d65cb0",
  "#7cb342",
  "#c9a60e",
  "#a0724f",
  "#a970ff",
  "#4f7a94",
];
const OTHER = "#9498a1";

type ColourOf = (type: string) => string;

export function GraphView() {
  const query = useApi<Graph>("/api/graph");
  if (query.data?.nodes.length) return <Explorer graph={query.data} />;
  return (
    <Page title="Graph">
      <Loaded query={query}>
        {() => (
          <Empty icon={Waypoints} title="There is nothing to draw yet">
            <p>
              Concepts and the links between them will appear here. Write a note, or{" "}
              <a href="/read">connect an agent</a>.
            </p>
            <NewNote primary />
          </Empty>
        )}
      </Loaded>
    </Page>
  );
}

function Explorer({ graph }: { graph: Graph }) {
  const [{ focus, depth = "1", type, show }, set] = useParams();
  const network = useMemo(() => toNetwork(graph), [graph]);
  const centre = focus ? network.byPath.get(focus) : undefined;
  const around = useMemo(() => centre && neighbourhood(centre, Math.min(3, Number(depth) || 1)), [centre, depth]);
  const nodes = useMemo(() => around?.slice(0, MAX_NEIGHBOURS) ?? network.nodes, [network, around]);
  const colours = useMemo(
    () => new Map(network.types.filter(([name]) => name).map(([name], at) => [name, COLOURS[at]])),
    [network],
  );
  const colourOf: ColourOf = (name) => colours.get(name) ?? OTHER;
  const picked = pickedBy(type, show);
  useTitle(centre ? `Around ${centre.title}` : "Graph");
  return (
    <div class="graph">
      <GraphCanvas
        nodes={nodes}
        subject={centre ? `${focus} ${depth}` : ""}
        label={`A graph of ${plural(nodes.length, "node")}. The lists beside it hold the same. Arrow keys pan; plus and minus zoom.`}
        colourOf={colourOf}
        centre={centre}
        picked={picked}
        onChoose={(node) => navigate(hrefOf(node))}
      />
      <div class="stack graph-panel">
        {focus && !centre && <Notice tone="warn">There is no concept at {focus}.</Notice>}
        {centre ? (
          <>
            <div>
              <Button small tone="quiet" icon={ArrowLeft} href="/graph">
                Whole graph
              </Button>
            </div>
            <div>
              <h1>{centre.title}</h1>
              <p class="fine verbatim">
                {centre.missing ? "This concept does not exist." : `${centre.type || "No type"} · ${centre.path}`}
              </p>
            </div>
            <div class="row">
              <Segments
                label="Depth"
                options={{ 1: "1 link", 2: "2", 3: "3" } as Record<string, string>}
                value={depth}
                onChange={(depth) => set({ depth })}
              />
              {!centre.missing && (
                <Button small icon={BookOpen} href={pathHref(centre.path)}>
                  Read
                </Button>
              )}
            </div>
            {around && around.length > nodes.length && (
              <p class="fine">
                The nearest {nodes.length} of {count(around.length)} are drawn.
              </p>
            )}
            <Nodes title="Links to" nodes={centre.to} colourOf={colourOf} />
            <Nodes title="Linked from" nodes={centre.from} colourOf={colourOf} />
          </>
        ) : (
          <Whole graph={graph} network={network} colourOf={colourOf} picked={picked} />
        )}
      </div>
    </div>
  );
}

/** The panel of the whole graph: find a concept, or pick a type or a fault from the legend. */
function Whole(props: { graph: Graph; network: Network; colourOf: ColourOf; picked?: (node: Node) => boolean }) {
  const { graph, network, colourOf, picked } = props;
  const [{ type, show }, set] = useParams();
  const [text, setText] = useState("");
  const wanted = folded(text.trim());
  const listed = network.nodes.filter((node) =>
    wanted ? folded(`${node.title} ${node.path}`).includes(wanted) : (picked?.(node) ?? true),
  );
  const entry = (name: string, size: number, swatch: object, choice: { type?: string; show?: string }) => {
    const pressed = choice.type === type && choice.show === show;
    return (
      <li key={name}>
        <button
          type="button"
          aria-pressed={pressed}
          onClick={() => set({ type: "", show: "", ...(pressed ? {} : choice) })}
        >
          <i {...swatch} /> <span class="truncate grow">{name}</span> <span class="fine">{count(size)}</span>
        </button>
      </li>
    );
  };
  const typeEntry = ([name, size]: [string, number]) =>
    entry(
      name || "No type",
      size,
      { style: { background: colourOf(name) } },
      name ? { type: name } : { show: "untyped" },
    );
  return (
    <>
      <div>
        <h1>Graph</h1>
        <p class="fine">
          {plural(graph.nodes.length, "concept")}, {plural(graph.edges.length, "link")}
        </p>
      </div>
      <div class="row">
        <SearchBox label="Find a concept" value={text} onChange={setText} />
      </div>
      {!wanted && (
        <section aria-label="Legend">
          <Paged items={network.types} step={COLOURS.length}>
            {(shown) => <ul class="legend">{shown.map(typeEntry)}</ul>}
          </Paged>
          <ul class="legend faults">
            {entry(
              "Orphans",
              graph.nodes.filter(({ orphan }) => orphan).length,
              { class: "orphan" },
              { show: "orphans" },
            )}
            {entry("Broken links", graph.brokenLinks.length, { class: "missing" }, { show: "broken" })}
          </ul>
        </section>
      )}
      <Nodes
        key={wanted + type + show}
        title={wanted || picked ? "Matching" : "Most linked"}
        nodes={wanted || picked ? listed : listed.slice(0, 10)}
        colourOf={colourOf}
      />
    </>
  );
}

function Nodes({ title, nodes, colourOf }: { title: string; nodes: Node[]; colourOf: ColourOf }) {
  const item = (node: Node) => (
    <li key={node.path}>
      <a href={hrefOf(node)} title={node.path}>
        {node.missing ? <i class="missing" /> : <i style={{ background: colourOf(node.type) }} />}
        <span class="truncate">{node.title}</span>
      </a>
    </li>
  );
  return (
    <section>
      <h2>{title}</h2>
      {nodes.length === 0 && <p class="muted">None.</p>}
      <Paged items={nodes} step={25}>
        {(shown) => <ul class="legend">{shown.map(item)}</ul>}
      </Paged>
    </section>
  );
}

function hrefOf({ path }: Node): string {
  return withQuery("/graph", { focus: path });
}

function pickedBy(type?: string, show?: string): ((node: Node) => boolean) | undefined {
  if (type) return (node) => node.type === type;
  if (show === "untyped") return (node) => !node.type && !node.missing;
  if (show === "orphans") return (node) => Boolean(node.orphan);
  return show === "broken" ? (node) => Boolean(node.missing) : undefined;
}

/** A text without case and accents, so that "zurich" finds "Zürich". */
function folded(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
