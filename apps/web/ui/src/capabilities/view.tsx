import "./capabilities.css";
import { GitBranch, Plug, Puzzle, ShieldQuestionMark } from "lucide-preact";
import type { CatalogOverview } from "../../../src/routes/capabilities.ts";
import { Loaded, Page, Tabs, useApi, useSession, type View, type ViewProps } from "../kit/index.ts";
import { CapabilityPage } from "./capability.tsx";
import { Catalog, ReviewQueue } from "./catalog.tsx";
import { UpdatePage } from "./changes.tsx";
import { awaitsReview } from "./review.tsx";
import { AddSource } from "./source-actions.tsx";
import { Sources } from "./sources.tsx";
import { Upstreams } from "./upstreams.tsx";

export const views: View[] = [
  { name: "capabilities", title: "Capabilities", icon: Puzzle, component: CapabilitiesView },
];

function CapabilitiesView({ rest }: ViewProps) {
  if (rest === "update") return <UpdatePage />;
  return rest.startsWith("id/") ? <CapabilityPage id={rest.slice("id/".length)} /> : <Overview part={rest} />;
}

function Overview({ part }: { part: string }) {
  const query = useApi<CatalogOverview>("/api/capabilities", { everyMs: 3000 });
  const { signedIn } = useSession();
  const content = ({ root, capabilities, sources }: CatalogOverview) => {
    const queue = capabilities.filter(awaitsReview);
    const upstreams = capabilities.filter(({ components }) => components.includes("mcp"));
    const parts = [
      {
        path: "",
        title: "Catalog",
        icon: Puzzle,
        count: capabilities.length,
        body: <Catalog all={capabilities} root={root} />,
      },
      {
        path: "sources",
        title: "Sources",
        icon: GitBranch,
        count: sources.length,
        body: <Sources sources={sources} />,
      },
      { path: "upstreams", title: "Upstreams", icon: Plug, count: upstreams.length, body: <Upstreams /> },
      {
        path: "review",
        title: "Review queue",
        icon: ShieldQuestionMark,
        count: queue.length,
        body: <ReviewQueue queue={queue} />,
      },
    ];
    const shown = parts.find(({ path }) => path === part) ?? parts[0];
    const tabs = parts.map((tab) => ({
      ...tab,
      href: `/capabilities${tab.path && `/${tab.path}`}`,
      current: tab === shown,
    }));
    return (
      <>
        <Tabs label="Capabilities" tabs={tabs} />
        {shown?.body}
      </>
    );
  };
  return (
    <Page
      title="Capabilities"
      lead="Skills that your agents find and load section by section."
      actions={signedIn && <AddSource />}
    >
      <Loaded query={query}>{content}</Loaded>
    </Page>
  );
}
