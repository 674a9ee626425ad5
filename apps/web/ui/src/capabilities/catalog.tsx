import { plural } from "@librarian/base/text";
import { Lock, Plug, Puzzle, SearchX, ShieldCheck } from "lucide-preact";
import type { CapabilitySummary } from "../../../src/routes/capabilities.ts";
import { Badge, Box, Empty, Filter, Notice, Paged, SearchBox, Snippet, useParams } from "../kit/index.ts";
import { capabilityHref, ReviewBadge } from "./review.tsx";

export function Catalog({ all, root }: { all: CapabilitySummary[]; root: string }) {
  const [{ q = "", namespace }, set] = useParams();
  if (all.length === 0) {
    return (
      <Empty icon={Puzzle} title="No capabilities yet">
        <p>
          Import the skills that your clients have installed, or write your own in{" "}
          <code>{root}/capabilities/local/</code>.
        </p>
        <Snippet text={"librarian sources add --installed\nlibrarian sources sync --apply"} />
      </Empty>
    );
  }
  const words = q.toLowerCase().split(/\s+/);
  const matching = all.filter((capability) => {
    const text = [capability.id, capability.name, capability.description, ...capability.tags].join(" ").toLowerCase();
    return (!namespace || capability.namespace === namespace) && words.every((word) => text.includes(word));
  });
  return (
    <>
      <search class="row">
        <SearchBox label="Filter capabilities" value={q} onChange={(q) => set({ q })} />
        <Filter
          label="Namespace"
          any="Any namespace"
          options={[...new Set(all.map((capability) => capability.namespace))].sort()}
          value={namespace}
          onChange={(namespace) => set({ namespace })}
        />
      </search>
      {matching.length === 0 ? (
        <Empty icon={SearchX} title="No capability matches" />
      ) : (
        <Rows capabilities={matching} />
      )}
    </>
  );
}

export function ReviewQueue({ queue }: { queue: CapabilitySummary[] }) {
  if (queue.length === 0) {
    return (
      <Empty icon={ShieldCheck} title="Nothing waits for review">
        <p>An import is listed here until you attest it, and again whenever its files change.</p>
      </Empty>
    );
  }
  // Imports that changed since their review come first, then those that need a review before they work.
  const urgency = ({ review, components }: CapabilitySummary): number =>
    (review === "review-required" ? 2 : 0) + (components.includes("mcp") ? 1 : 0);
  return (
    <>
      <Notice icon={Lock}>
        <strong>No page can attest.</strong> Read a capability's files, then run{" "}
        <code>librarian review &lt;id&gt; --reviewer &lt;name&gt;</code> in a terminal.
      </Notice>
      <Rows capabilities={queue.toSorted((a, b) => urgency(b) - urgency(a))} />
    </>
  );
}

function Rows({ capabilities }: { capabilities: CapabilitySummary[] }) {
  return (
    <Box>
      <Paged items={capabilities}>{(shown) => <ul class="list">{shown.map(row)}</ul>}</Paged>
    </Box>
  );
}

function row({ id, description, components, files, origin, review }: CapabilitySummary) {
  return (
    <li key={id} class="capability-row">
      <div class="grow">
        <a class="title" href={capabilityHref(id)}>
          {id}
        </a>
        {description && <p class="muted clamp">{description}</p>}
        <p class="fine truncate">
          {plural(files, "file")}
          {review !== "local" && ` · ${origin}`}
        </p>
      </div>
      <span class="row tight">
        {components.includes("mcp") && <Badge icon={Plug}>MCP</Badge>}
        <ReviewBadge review={review} />
      </span>
    </li>
  );
}
