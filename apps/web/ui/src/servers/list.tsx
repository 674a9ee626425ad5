import { plural } from "@librarian/base/text";
import type { ServerSummary } from "@librarian/playbooks";
import { SearchX, Server, TriangleAlert } from "lucide-preact";
import { Badge, Box, Empty, Filter, Loaded, Page, SearchBox, useApi, useParams, withQuery } from "../kit/index.ts";
import { useRefresh } from "./refresh.tsx";

/** The address of a server's page. */
export function serverHref(name: string, parameters: Record<string, string> = {}): string {
  return withQuery(`/servers/${encodeURIComponent(name.toWellFormed())}`, parameters);
}

/** Every MCP server, by category. */
export function ServerList() {
  // Clients' configs and probe failures lie outside the bundle.
  const query = useApi<ServerSummary[]>("/api/servers", { everyMs: 5000 });
  const refresh = useRefresh();
  return (
    <Page
      title="Servers"
      lead="Your agents' other MCP servers, and what is known about calling them."
      actions={refresh.button}
    >
      {refresh.notice}
      <Loaded query={query}>
        {(servers) => (servers.length > 0 ? <Directory servers={servers} /> : <NoServers />)}
      </Loaded>
    </Page>
  );
}

function NoServers() {
  return (
    <Empty icon={Server} title="No servers yet">
      <p>
        No client's own config lists one. To index those of a project, or hosted ones, ask your agent there to run{" "}
        <code>librarian_onboarding</code>.
      </p>
    </Empty>
  );
}

function Directory({ servers }: { servers: ServerSummary[] }) {
  const [{ q = "", category }, set] = useParams();
  const wanted = q.trim().toLowerCase();
  const has = (text: string) => text.toLowerCase().includes(wanted);
  const last = (name: string) => Number(name === "uncategorized");
  const categoryOf = (server: ServerSummary) => server.category.toLowerCase();
  const categories = [...new Set(servers.map(categoryOf))].sort((a, b) => last(a) - last(b) || a.localeCompare(b));
  const matching = servers
    .filter((server) => !category || categoryOf(server) === category)
    .filter(({ name, summary, toolNames }) => [name, summary, ...toolNames].some(has));
  const groups = Map.groupBy(matching, categoryOf);
  return (
    <>
      <search class="row">
        <SearchBox label="Filter by server or tool" value={q} onChange={(value) => set({ q: value })} />
        <Filter
          label="Category"
          any="Any category"
          options={categories}
          value={category}
          onChange={(value) => set({ category: value })}
        />
      </search>
      {matching.length === 0 && <Empty icon={SearchX} title="No server matches" />}
      {categories
        .filter((name) => groups.has(name))
        .map((name) => (
          <Box key={name} title={categories.length > 1 && name}>
            <ul class="list">
              {groups.get(name)?.map((server) => (
                <Row key={server.name} server={server} found={wanted ? server.toolNames.filter(has) : []} q={q} />
              ))}
            </ul>
          </Box>
        ))}
    </>
  );
}

function Row({ server, found, q }: { server: ServerSummary; found: string[]; q: string }) {
  const { name, summary, toolNames, source, clients, problem, hasPlaybook, noteCount, staleCount } = server;
  const facts = [source && plural(toolNames.length, "tool"), noteCount > 0 && plural(noteCount, "note"), ...clients];
  return (
    <li>
      <Server size={16} />
      <div class="grow server-row">
        <div class="row tight">
          <a class="title" href={serverHref(name, found.length > 0 ? { tab: "tools", q } : {})}>
            {name}
          </a>
          {hasPlaybook && <Badge tone="accent">Playbook</Badge>}
          {source && source !== "probed" && <Badge>{source === "seeded" ? "Seeded" : "Imported"}</Badge>}
          {staleCount > 0 && <Badge tone="warn">{staleCount} possibly stale</Badge>}
        </div>
        <p class="muted clamp">{found.join(", ") || summary || toolNames.join(", ")}</p>
        {problem && (
          <p class="fine server-problem">
            <TriangleAlert size={13} /> {problem}
          </p>
        )}
        <p class="fine">{facts.filter(Boolean).join(" · ")}</p>
      </div>
    </li>
  );
}
