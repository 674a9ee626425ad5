import type { Trace, TraceSummary } from "@librarian/memory";

import { CircleCheck, CircleX, Route, SearchX } from "lucide-preact";
import {
  Badge,
  Box,
  Button,
  count,
  duration,
  Empty,
  Filter,
  Loaded,
  Page,
  Paged,
  SearchBox,
  Time,
  useApi,
  useParams,
  useSession,
  type ViewProps,
  withQuery,
} from "../kit/index.ts";
import { Layer, TraceBody, titleOf } from "./trace.tsx";

export function TracesView({ rest }: ViewProps) {
  return rest ? <TracePage id={rest} /> : <TraceList />;
}

function TracePage({ id }: { id: string }) {
  const { data } = useApi<Trace>(withQuery("/api/trace", { id }), { follows: "traces" });
  return (
    <Page
      title={data ? titleOf(data) : "Trace"}
      crumbs={[{ title: "Traces", href: "/traces" }]}
      lead={
        data && (
          <>
            <Badge>{data.kind}</Badge> <Time at={data.startedAt} />
          </>
        )
      }
    >
      <TraceBody id={id} whole />
    </Page>
  );
}

function TraceList() {
  const query = useApi<TraceSummary[]>("/api/traces", { follows: "traces" });
  const [{ q = "", kind, layer }, set] = useParams();
  const { signedIn, backend } = useSession();
  const canChat = signedIn && backend !== "none";
  const list = (all: TraceSummary[]) => {
    if (all.length === 0) {
      return (
        <Empty icon={Route} title="No traces yet">
          <p>
            A trace is left whenever a worker runs: for <code>memory_query</code>, <code>memory_add</code>, a dream or a
            chat.
          </p>
          {canChat ? (
            <Button href="/chat">Ask in a chat</Button>
          ) : (
            <Button href="/search">Search without a worker</Button>
          )}
        </Empty>
      );
    }
    const valuesOf = (name: "kind" | "layer"): string[] => [...new Set(all.map((trace) => trace[name]))].sort();
    const matching = all
      .filter((trace) => (!kind || trace.kind === kind) && (!layer || trace.layer === layer))
      .filter(({ input, notation }) => `${input} ${notation}`.toLowerCase().includes(q.toLowerCase()));
    return (
      <>
        <search class="row">
          <SearchBox label="Filter traces" value={q} onChange={(value) => set({ q: value })} />
          <Filter
            label="Kind"
            any="Any kind"
            options={valuesOf("kind")}
            value={kind}
            onChange={(kind) => set({ kind })}
          />
          <Filter
            label="Layer"
            any="Any layer"
            options={valuesOf("layer")}
            value={layer}
            onChange={(layer) => set({ layer })}
          />
        </search>
        {matching.length === 0 ? (
          <Empty icon={SearchX} title="No trace matches">
            <Button onClick={() => set({ q: "", kind: "", layer: "" })}>Clear the filters</Button>
          </Empty>
        ) : (
          <Box>
            <Paged items={matching}>{(shown) => <ul class="list">{shown.map(row)}</ul>}</Paged>
          </Box>
        )}
      </>
    );
  };
  return (
    <Page title="Traces" lead="What each call searched, read and wrote.">
      <Loaded query={query}>{list}</Loaded>
    </Page>
  );
}

function row({ id, kind, input, layer, notation, error, startedAt, durationMs, usage }: TraceSummary) {
  const Icon = error ? CircleX : CircleCheck;
  return (
    <li key={id} class={error ? "trace failed" : "trace"}>
      <Icon size={16} role="img" aria-label={error ? "Failed" : "Finished"} />
      <div class="grow">
        <a class="title clamp" href={`/traces/${id}`}>
          {titleOf({ input, kind })}
        </a>
        <p class="fine truncate">{error ?? notation}</p>
      </div>
      <div class="trace-figures fine">
        <span class="row tight">
          <Badge>{kind}</Badge>
          <Layer layer={layer} />
        </span>
        <span>
          {duration(durationMs)}
          {usage && ` · ${count(usage.totalTokens)} tokens`} · <Time at={startedAt} />
        </span>
      </div>
    </li>
  );
}
