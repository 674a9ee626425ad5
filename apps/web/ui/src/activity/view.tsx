import "./activity.css";
import type { Call } from "@librarian/mcp/activity";
import { Activity, Download, SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Facets } from "../../../src/routes/activity.ts";
import {
  Badge,
  Box,
  Button,
  count,
  download,
  duration,
  Empty,
  Facts,
  Filter,
  Loaded,
  More,
  Notice,
  navigate,
  Page,
  Table,
  useAction,
  useApi,
  useParams,
  withQuery,
} from "../kit/index.ts";

const STEP = 100;
const FILTERS = { client: "Client", method: "Method", tool: "Tool", status: "Status", transport: "Transport" };
const TONES = { success: "good", refused: "warn", error: "bad", cancelled: "neutral" } as const;
const COLUMNS = ["Time", "Tool or method", "Status", "Duration", "Client", "Transport", "Arguments", "Id"];

export function ActivityView() {
  const [params, set] = useParams();
  const [limit, setLimit] = useState(STEP);
  const { id, client, method, tool, status, transport } = params;
  const filter = {
    id,
    client,
    method,
    tool,
    status,
    transport,
    from: instantOf(params.from),
    to: instantOf(params.to, 59_999),
  };
  const filtered = Object.values(filter).some(Boolean);
  const query = useApi<Call[]>(withQuery("/api/activity", { ...filter, limit }), { follows: "activity", keep: true });
  const facets = useApi<Facets>("/api/activity/facets", { follows: "activity" }).data;
  const save = useAction((format: string) =>
    download(withQuery("/api/activity", { ...filter, format, download: 1 }), `librarian-activity.${format}`),
  );
  const exports = ["JSON", "NDJSON"].map((format) => (
    <Button key={format} icon={Download} disabled={!query.data?.length} onClick={() => save.run(format.toLowerCase())}>
      {format}
    </Button>
  ));
  return (
    <Page
      wide
      title="Activity"
      lead="Every MCP call. The log keeps argument names, never values or results."
      actions={exports}
    >
      {save.error && <Notice tone="bad">{save.error}</Notice>}
      {(filtered || Boolean(query.data?.length)) && (
        <search class="row activity-filters">
          {Object.entries(FILTERS).map(([name, label]) => (
            <Filter
              key={name}
              label={label}
              any={`Any ${name}`}
              options={facets?.[name as keyof Facets] ?? []}
              value={params[name]}
              onChange={(value) => set({ [name]: value })}
            />
          ))}
          {Object.entries({ from: "From", to: "To" }).map(([name, label]) => (
            <label key={name}>
              {label}
              <input
                type="datetime-local"
                value={params[name] ?? ""}
                onChange={(event) => set({ [name]: event.currentTarget.value })}
              />
            </label>
          ))}
          {filtered && (
            <Button tone="quiet" onClick={() => navigate("/activity")}>
              Clear
            </Button>
          )}
        </search>
      )}
      <Loaded query={query}>
        {(calls) => {
          if (calls.length === 0) return filtered ? <Empty icon={SearchX} title="No call matches" /> : <NoCalls />;
          return (
            <Box>
              <Table label="MCP calls" columns={COLUMNS}>
                {calls.map((call) => (
                  <Row key={call.id} call={call} />
                ))}
              </Table>
              {calls.length >= limit && <More onClick={() => setLimit(limit + STEP)}>Show older calls</More>}
            </Box>
          );
        }}
      </Loaded>
    </Page>
  );
}

function NoCalls() {
  return (
    <Empty icon={Activity} title="No calls yet">
      <p>
        Calls appear here as soon as an agent connects, over stdio or HTTP. <code>librarian setup</code> registers
        Librarian with the agents on this machine.
      </p>
    </Empty>
  );
}

function Row({ call }: { call: Call }) {
  const [open, setOpen] = useState(false);
  const at = new Date(call.at);
  const facts = {
    "Correlation id": <span class="mono">{call.id}</span>,
    Time: call.at,
    Method: call.method,
    Arguments: call.arguments.join(", "),
    "JSON-RPC id": call.requestId,
    "Error code": call.errorCode,
    "Result size": call.resultChars !== undefined && `${count(call.resultChars)} characters`,
    Process: call.pid,
  };
  return (
    <>
      <tr class="call">
        <td class="muted">
          {at.toDateString() !== new Date().toDateString() &&
            `${at.toLocaleDateString("en-GB", { day: "numeric", month: "short" })} `}
          {at.toLocaleTimeString("en-GB")}
        </td>
        <td class={call.tool ? "mono title" : "mono muted"}>{call.tool ?? call.method}</td>
        <td>
          <Badge tone={TONES[call.status]}>{call.status}</Badge>
        </td>
        <td>{duration(call.durationMs)}</td>
        <td>{call.client}</td>
        <td>{call.transport}</td>
        <td class="muted">{call.arguments.join(", ")}</td>
        <td>
          <button
            type="button"
            class="mono"
            aria-expanded={open}
            title="Show the details"
            onClick={() => setOpen(!open)}
          >
            {call.id.slice(0, 8)}
          </button>
        </td>
      </tr>
      {open && (
        <tr class="call-details">
          <td colSpan={COLUMNS.length}>
            <Facts facts={facts} />
          </td>
        </tr>
      )}
    </>
  );
}

/** A minute of local time as an instant. `into` reaches to that minute's end. */
function instantOf(local: string | undefined, into = 0): string | undefined {
  const time = Date.parse(local ?? "");
  return Number.isNaN(time) ? undefined : new Date(time + into).toISOString();
}
