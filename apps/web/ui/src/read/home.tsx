import { plural } from "@librarian/base/text";
import { Bot, CircleAlert, GitCommitHorizontal, LayoutGrid, ScrollText } from "lucide-preact";
import type { Validation } from "../../../src/routes/api-types.ts";
import { Changes } from "../history/changes.tsx";
import { Log } from "../history/log.tsx";
import { showsRepo } from "../kit/collection.ts";
import { Loaded, Page, Tabs, useApi, useSession } from "../kit/index.ts";
import { NewNote } from "./actions/new-note.tsx";
import { Agents } from "./agents/agents.tsx";
import { isWaiting, usePins } from "./agents/pins.tsx";
import { UnsavedNotices } from "./editor/unsaved-notice.tsx";
import { Contents, useFolder } from "./folder.tsx";
import { findingsOf } from "./problems/findings.tsx";
import { Problems } from "./problems/problems.tsx";
import { Welcome } from "./welcome.tsx";

/** The pages about the whole bundle. */
export function Home({ tab }: { tab: string }) {
  const { bundleRoot } = useSession();
  const health = useApi<Validation>("/api/validate");
  const { concepts, links = 0 } = health.data ?? {};
  const findings = health.data && findingsOf(health.data).reduce((sum, { rows }) => sum + rows.length, 0);
  const waitingPins = usePins().data?.filter(isWaiting).length;
  const tabs = [
    { title: "Overview", href: "/read", icon: LayoutGrid },
    { title: "Log", href: "/log", icon: ScrollText },
    { title: "Changes", href: "/changes", icon: GitCommitHorizontal },
    { title: "Problems", href: "/problems", icon: CircleAlert, count: findings || undefined },
    { title: "Agents", href: "/agents", icon: Bot, count: waitingPins || undefined },
  ];
  const shownTabs = tabs.filter(({ href }) => !showsRepo || !["/log", "/agents"].includes(href));
  return (
    <Page
      title={showsRepo ? "Team notes" : "Memory"}
      actions={<NewNote />}
      lead={
        <>
          {concepts !== undefined && `${plural(concepts, "concept")} and ${plural(links, "link")} in `}
          <span class="mono verbatim">{bundleRoot}</span>
        </>
      }
    >
      <Tabs label="Memory" tabs={shownTabs.map((one) => ({ ...one, current: one.href === `/${tab}` }))} />
      {tab === "log" && <Log whenEmpty={<NewNote primary />} />}
      {tab === "changes" && <Changes whenEmpty={<NewNote primary />} />}
      {tab === "problems" && <Loaded query={health}>{(data) => <Problems health={data} />}</Loaded>}
      {tab === "agents" && <Agents />}
      {!["log", "changes", "problems", "agents"].includes(tab) && <Overview />}
    </Page>
  );
}

function Overview() {
  const { query, showMore } = useFolder("/");
  return (
    <>
      <UnsavedNotices />
      <Loaded query={query}>
        {(folder) => (folder.total === 0 ? <Welcome /> : <Contents folder={folder} showMore={showMore} />)}
      </Loaded>
    </>
  );
}
