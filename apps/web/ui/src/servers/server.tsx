import type { ServerDetail } from "@librarian/playbooks";
import { BookMarked, StickyNote, Wrench } from "lucide-preact";
import { Loaded, Notice, Page, Tabs, useApi, useParams, withQuery } from "../kit/index.ts";
import { serverHref } from "./list.tsx";
import { Notes } from "./notes.tsx";
import { Playbook } from "./playbook.tsx";
import { useRefresh } from "./refresh.tsx";
import { Tools } from "./tools.tsx";

const SOURCES = { probed: "Probed", seeded: "Seeded by an agent", imported: "Imported" };

/** One server: its playbook, its tools and its notes. */
export function ServerPage({ name }: { name: string }) {
  const query = useApi<ServerDetail>(withQuery("/api/server", { name }), { everyMs: 5000 });
  const refresh = useRefresh(name);
  const { data } = query;
  const lead = data && (
    <>
      {data.summary && <p>{data.summary}</p>}
      <p class="fine">{[data.source && SOURCES[data.source], ...data.clients].filter(Boolean).join(" · ")}</p>
    </>
  );
  return (
    <Page
      title={data?.name ?? name}
      crumbs={[{ title: "Servers", href: "/servers" }]}
      lead={lead}
      actions={Boolean(data?.clients.length) && refresh.button}
    >
      {refresh.notice}
      <Loaded query={query}>{(server) => <Parts server={server} />}</Loaded>
    </Page>
  );
}

function Parts({ server }: { server: ServerDetail }) {
  const parts = [
    { tab: "playbook", title: "Playbook", icon: BookMarked, Part: Playbook, filled: server.hasPlaybook },
    { tab: "tools", title: "Tools", icon: Wrench, Part: Tools, count: server.toolNames.length },
    { tab: "notes", title: "Notes", icon: StickyNote, Part: Notes, count: server.noteCount },
  ];
  const [{ tab: chosen }] = useParams();
  const current = parts.find(({ tab }) => tab === chosen) ?? parts.find(({ filled, count }) => filled || count);
  const { tab: shown, Part } = current ?? { tab: "tools", Part: Tools };
  const tabs = parts.map(({ tab, title, icon, count }) => ({
    title,
    icon,
    count,
    href: serverHref(server.name, { tab }),
    current: tab === shown,
  }));
  return (
    <>
      {server.problem && <Notice tone="warn">{server.problem}</Notice>}
      <Tabs label="Parts of the server" tabs={tabs} />
      <Part server={server} />
    </>
  );
}
