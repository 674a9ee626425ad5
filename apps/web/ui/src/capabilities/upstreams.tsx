import { plural } from "@librarian/base/text";
import { Plug } from "lucide-preact";
import type { UpstreamStatus } from "../../../src/routes/capabilities.ts";
import { Badge, Box, duration, Empty, Facts, Loaded, Notice, Time, type Tone, useApi } from "../kit/index.ts";
import { capabilityHref } from "./review.tsx";

const STATES: Record<UpstreamStatus["state"], { tone: Tone; children: string }> = {
  available: { tone: "good", children: "Available" },
  unavailable: { tone: "bad", children: "Unavailable" },
  unchecked: { tone: "neutral", children: "Checking" },
  blocked: { tone: "warn", children: "Blocked" },
  disabled: { tone: "neutral", children: "Disabled" },
  invalid: { tone: "bad", children: "Invalid" },
  unconfigured: { tone: "warn", children: "Not configured" },
};

export function Upstreams() {
  const query = useApi<UpstreamStatus[]>("/api/capabilities/upstreams", { everyMs: 3000 });
  const list = (upstreams: UpstreamStatus[]) =>
    upstreams.length > 0 ? (
      upstreams.map((upstream) => <Upstream key={upstream.id} {...upstream} />)
    ) : (
      <Empty icon={Plug} title="No upstream servers">
        <p>
          A capability with an <code>mcp.json</code> adds that server's tools to Librarian's own.
        </p>
      </Empty>
    );
  return <Loaded query={query}>{list}</Loaded>;
}

function Upstream({
  id,
  state,
  reason,
  transport,
  variables,
  checkedAt,
  latencyMs = 0,
  cache,
  tools,
  leftOut = [],
}: UpstreamStatus) {
  const failure = `The last check failed (${reason}).${tools.length > 0 ? " Its last good list of tools is still served." : ""}`;
  return (
    <Box title={<a href={capabilityHref(id)}>{id}</a>} actions={<Badge {...STATES[state]} />}>
      <div class="stack">
        {reason && (
          <Notice tone={state === "disabled" ? "neutral" : "warn"}>
            {state === "unavailable" ? failure : withCode(reason)}
          </Notice>
        )}
        {leftOut.length > 0 && (
          <Notice tone="warn">Left out, since a model's provider would refuse them: {leftOut.join(", ")}</Notice>
        )}
        <Facts
          facts={{
            Transport: transport,
            Variables: variables.length > 0 && <code>{variables.join(", ")}</code>,
            "Last check": checkedAt && (
              <>
                <Time at={checkedAt} />, in {duration(latencyMs)}
              </>
            ),
            Cache: checkedAt && cache,
            [plural(tools.length, "tool")]: tools.length > 0 && (
              <span class="row tight">
                {tools.map((tool) => (
                  <code key={tool}>{tool}</code>
                ))}
              </span>
            ),
          }}
        />
      </div>
    </Box>
  );
}

/** A message with its `commands` set as code. */
function withCode(message: string) {
  return message.split("`").map((part, at) => (at % 2 ? <code key={part}>{part}</code> : part));
}
