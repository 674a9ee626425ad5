import { plural } from "@librarian/base/text";
import { GitBranch } from "lucide-preact";
import type { SourceHealth } from "../../../src/routes/capabilities.ts";
import {
  Badge,
  Box,
  Empty,
  Facts,
  Notice,
  Paged,
  ReadOnly,
  Table,
  Time,
  type Tone,
  useSession,
  withQuery,
} from "../kit/index.ts";
import { capabilityHref } from "./review.tsx";
import { SourceActions } from "./source-actions.tsx";

type Change = SourceHealth["pending"][number];

const STATUSES: Record<SourceHealth["status"], { tone: Tone; children: string }> = {
  unchecked: { tone: "neutral", children: "Not checked yet" },
  current: { tone: "good", children: "Up to date" },
  pending: { tone: "warn", children: "Changes waiting" },
  error: { tone: "bad", children: "Error" },
};
const POLICIES = {
  auto: "auto: a sync takes new capabilities and updates",
  review: "review: a sync takes new capabilities; updates wait for you",
  manual: "manual: a sync takes only what you name",
};

export function Sources({ sources }: { sources: SourceHealth[] }) {
  if (sources.length === 0) {
    return (
      <Empty icon={GitBranch} title="No sources yet">
        <p>A source is a Git repository, a folder or a web catalogue that skills are imported from.</p>
        <ReadOnly to="add one" />
      </Empty>
    );
  }
  return (
    <>
      {sources.map((source) => (
        <Source key={source.id} {...source} />
      ))}
    </>
  );
}

function Source(source: SourceHealth) {
  const { id, type, address, update, status, capabilities, errors, pending } = source;
  const short = (revision: string): string => revision.replace(/^sha256:/, "").slice(0, 7);
  const { signedIn } = useSession();
  return (
    <Box title={id} actions={<Badge {...STATUSES[status]} />}>
      <div class="stack">
        {errors.map((error) => (
          <Notice key={error} tone="bad">
            {error}
          </Notice>
        ))}
        <Facts
          facts={{
            Address: address && `${address} (${type})`,
            Policy: update && POLICIES[update],
            Imported: plural(capabilities, "capability", "capabilities"),
            "Last check": source.lastCheckedAt && <Time at={source.lastCheckedAt} />,
            "Last import": source.lastSyncedAt && <Time at={source.lastSyncedAt} />,
            "Local revision": source.localRevisions.length > 0 && (
              <code>{source.localRevisions.map(short).join(", ")}</code>
            ),
            "Available revision": source.availableRevision && <code>{short(source.availableRevision)}</code>,
          }}
        />
        {pending.length > 0 && (
          <Paged items={pending} step={10}>
            {(shown) => (
              <Table label={`Changes waiting in ${id}`} columns={["Capability", "Change", "Detail"]}>
                {shown.map((change) => (
                  <ChangeRow key={`${change.id} ${change.path}`} source={id} change={change} />
                ))}
              </Table>
            )}
          </Paged>
        )}
        {signedIn && <SourceActions source={id} />}
      </div>
    </Box>
  );
}

function ChangeRow({ source, change }: { source: string; change: Change }) {
  const { id, status, detail, changes, localRevision } = change;
  const canAccept = useSession().signedIn && ["new", "update", "edited"].includes(status);
  const files = Object.entries(changes ?? {}).filter(([, paths]) => paths.length > 0);
  return (
    <tr>
      <td>{localRevision ? <a href={capabilityHref(id)}>{id}</a> : id}</td>
      <td>
        <Badge tone={status === "new" || status === "update" ? "accent" : "warn"}>{status}</Badge>
      </td>
      <td>
        <p class="muted">{detail ?? files.map(([kind, paths]) => `${kind}: ${paths.join(", ")}`).join("; ")}</p>
        {canAccept && <a href={withQuery("/capabilities/update", { source, id })}>See the changes</a>}
      </td>
    </tr>
  );
}
