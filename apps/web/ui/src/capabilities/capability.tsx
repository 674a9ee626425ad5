import type { CapabilityDetail, CapabilityText } from "../../../src/routes/capabilities.ts";
import { commandOf } from "../kit/format.ts";
import {
  Box,
  count,
  Facts,
  Loaded,
  Markdown,
  Notice,
  Page,
  Segments,
  Snippet,
  Time,
  useApi,
  useParams,
  useSession,
  withQuery,
} from "../kit/index.ts";
import { ChangesSinceReview } from "./changes.tsx";
import { withInvisiblesShown } from "./invisibles.ts";
import { awaitsReview, fileHref, ReviewBadge } from "./review.tsx";

export function CapabilityPage({ id }: { id: string }) {
  const query = useApi<CapabilityDetail>(withQuery("/api/capabilities/item", { id }), { everyMs: 3000 });
  const { data } = query;
  return (
    <Page
      title={id}
      crumbs={[{ title: "Capabilities", href: "/capabilities" }]}
      lead={data?.description}
      actions={data && <ReviewBadge review={data.review} />}
      wide
    >
      <Loaded query={query}>{(capability) => <Capability {...capability} />}</Loaded>
    </Page>
  );
}

function Capability(capability: CapabilityDetail) {
  const { id, paths, problems, hash, review } = capability;
  const librarian = commandOf(useSession().installRoot, "scripts/librarian");
  const [{ file = paths[0]?.path ?? "" }] = useParams();
  return (
    <>
      {problems.map((problem) => (
        <Notice key={problem} tone="warn">
          {problem}
        </Notice>
      ))}
      {review === "review-required" && <ChangesSinceReview id={id} hash={hash} />}
      <div class="capability-columns">
        <div class="stack">
          <Box title="Files">
            <ul class="list capability-files">
              {paths.map(({ path, bytes, layer }) => (
                <li key={path}>
                  <a class="grow" href={fileHref(id, path)} aria-current={path === file ? "true" : undefined}>
                    {path}
                  </a>
                  <span class="fine">
                    {layer === "overrides" && "override · "}
                    {count(bytes)} B
                  </span>
                </li>
              ))}
            </ul>
          </Box>
          <About {...capability} />
        </div>
        <div class="stack">
          {awaitsReview(capability) && (
            <Box title="Once you have read its files, attest them in a terminal">
              <Snippet text={`${librarian} review ${id} --reviewer "$USER" --hash ${hash}`} />
            </Box>
          )}
          {/* The hash in the key reloads the text with it, so the command never attests bytes newer than those shown. */}
          <File key={`${file} ${hash}`} capability={capability} path={file} />
        </div>
      </div>
    </>
  );
}

function About({ name, tags, origin, provenance, attestation, routing, folder }: CapabilityDetail) {
  return (
    <Box title="About">
      <Facts
        facts={{
          Name: name,
          Tags: tags.join(", "),
          Origin: origin,
          Source: provenance && <a href="/capabilities/sources">{provenance.sourceId}</a>,
          Imported: provenance?.lastSyncedAt && <Time at={provenance.lastSyncedAt} />,
          Licence: provenance?.license?.spdxId,
          Kind: provenance?.skillKind,
          "Left out": provenance?.skippedAssets.map(({ path, reason }) => `${path} (${reason})`).join(", "),
          Reviewer: attestation && (
            <>
              {attestation.reviewedBy}, <Time at={attestation.reviewedAt} />
            </>
          ),
          Routing: routing && [routing.role, ...routing.taskModes].join(", "),
          Folder: folder,
        }}
      />
    </Box>
  );
}

function File({ capability, path }: { capability: CapabilityDetail; path: string }) {
  const { id, paths, hash } = capability;
  const query = useApi<CapabilityText>(withQuery("/api/capabilities/file", { id, path, hash }), { everyMs: 3000 });
  // Rendering hides comments, which an agent still reads. A reviewer starts with the source.
  const [{ as = awaitsReview(capability) ? "source" : "rendered" }, set] = useParams();
  const isMarkdown = /\.(md|markdown)$/i.test(path);
  const hrefOf = (target: string): string | undefined =>
    paths.some(({ path }) => `/${path}` === target) ? fileHref(id, target.slice(1), "rendered") : undefined;
  const content = ({ text }: CapabilityText) => {
    if (text === undefined) return <p class="muted">This file is binary.</p>;
    if (!isMarkdown || as === "source") return <pre class="capability-source">{withInvisiblesShown(text)}</pre>;
    return (
      <Markdown
        document
        text={text.replace(/^---\r?\n[\s\S]*?\n---[ \t\r]*\n/, "")}
        from={`/${path}`}
        hrefOf={hrefOf}
      />
    );
  };
  const options = { rendered: "Rendered", source: "Source" };
  const choice = (
    <Segments
      label="Show as"
      options={options}
      value={as === "source" ? as : "rendered"}
      onChange={(as) => set({ as })}
    />
  );
  return (
    <Box title={path} actions={isMarkdown && choice}>
      <Loaded query={query}>{content}</Loaded>
    </Box>
  );
}
