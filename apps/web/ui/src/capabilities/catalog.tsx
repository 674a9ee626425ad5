import { plural } from "@librarian/base/text";
import { Lock, Plug, Puzzle, SearchX, ShieldCheck } from "lucide-preact";
import type { CapabilityHit, CapabilitySummary } from "../../../src/routes/capabilities.ts";
import {
  Badge,
  Box,
  Empty,
  Filter,
  Notice,
  Paged,
  ReadOnly,
  SearchBox,
  useApi,
  useParams,
  useSession,
  withQuery,
} from "../kit/index.ts";
import { useTyped } from "../kit/use-typed.ts";
import { capabilityHref, fileHref, ReviewBadge } from "./review.tsx";
import { ImportInstalled } from "./source-actions.tsx";

export function Catalog({ all, root }: { all: CapabilitySummary[]; root: string }) {
  const [{ q = "", namespace }, set] = useParams();
  const { signedIn } = useSession();
  const typed = useTyped(q.trim(), 150);
  const search = useApi<CapabilityHit[]>(typed ? withQuery("/api/capabilities/search", { q: typed }) : undefined, {
    keep: true,
  });
  if (all.length === 0) {
    return (
      <Empty icon={Puzzle} title="No capabilities yet">
        <p>
          Import the skills that your clients have installed, or write your own in{" "}
          <code>{root}/capabilities/local/</code>.
        </p>
        {signedIn && <ImportInstalled />}
        <ReadOnly to="import them" />
      </Empty>
    );
  }
  const words = q.toLowerCase().split(/\s+/);
  const holdsWords = ({ id, name, description, tags }: CapabilitySummary): boolean => {
    const text = [id, name, description, ...tags].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  // The search tool's hits come first. It knows neither half a word nor the skills that are kept from agents.
  const hits = q.trim() ? (search.data ?? []) : [];
  const found = hits.flatMap((hit) => all.find(({ id }) => id === hit.id) ?? []);
  const matching = [...new Set([...found, ...all.filter(holdsWords)])].filter(
    (capability) => !namespace || capability.namespace === namespace,
  );
  return (
    <>
      <search class="row">
        <SearchBox label="Search capabilities" value={q} onChange={(q) => set({ q })} />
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
        <Rows capabilities={matching} hits={hits} />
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
        <strong>No page can attest.</strong> Read a capability's files, then run the command on its page in a terminal.
      </Notice>
      <Rows capabilities={queue.toSorted((a, b) => urgency(b) - urgency(a))} />
    </>
  );
}

function Rows({ capabilities, hits = [] }: { capabilities: CapabilitySummary[]; hits?: CapabilityHit[] }) {
  return (
    <Box>
      <Paged items={capabilities}>
        {(shown) => (
          <ul class="list">
            {shown.map((one) =>
              row(
                one,
                hits.find(({ id }) => id === one.id),
              ),
            )}
          </ul>
        )}
      </Paged>
    </Box>
  );
}

function row({ id, description, components, files, origin, review }: CapabilitySummary, hit?: CapabilityHit) {
  return (
    <li key={id} class="capability-row">
      <div class="grow">
        <a class="title" href={capabilityHref(id)}>
          {id}
        </a>
        {description && <p class="muted clamp">{description}</p>}
        {hit?.heading && (
          <a class="capability-hit" href={headingHref(hit)}>
            {hit.path} › {hit.heading}
          </a>
        )}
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

function headingHref({ id, path, heading }: CapabilityHit): string {
  const own = heading.split(" > ").at(-1) ?? "";
  return `${fileHref(id, path, "rendered")}#${encodeURIComponent(own.toWellFormed())}`;
}
