import { UserError } from "@librarian/base/errors";
import { READ_ONLY } from "@librarian/base/mcp/tool";
import { pageWithHint } from "@librarian/base/paging";
import type { Capabilities } from "@librarian/capabilities";
import { capabilityFolders, hasCapabilities, hasUpstreams } from "@librarian/capabilities/folders";
import type { CallToolResult, Tool as Listing, McpServer } from "@modelcontextprotocol/server";
import { offset, skillsToolset } from "./skill-tools.ts";
import { type Toolset, tool } from "./toolset.ts";

const POLL_MS = 2000;

function upstreamsTool(open: () => Promise<Capabilities>): Toolset["tools"][number] {
  return tool({
    name: "librarian_list_upstreams",
    description: "Check the MCP servers that skills declare. Their tools are named <id>__<tool>.",
    input: { offset },
    annotations: { ...READ_ONLY, openWorldHint: true },
    async run({ offset }, call) {
      const { upstreams } = await open();
      const states = await upstreams.status({ waitMs: call.deadline - Date.now() });
      const { describeUpstreams } = await import("@librarian/capabilities");
      return pageWithHint(describeUpstreams(states, upstreams.timing), offset);
    },
  });
}

/** The six capability tools, the `skill://` resources and the upstreams' tools, for the catalog at `root`. */
export function capabilitiesToolset(open: () => Promise<Capabilities>, root: string): Toolset {
  const skills = skillsToolset(open, () => hasCapabilities(root));
  const servers = new Set<McpServer>();
  // Nothing is loaded until the catalog has an upstream. The flag then stays set, so that removing the last is noticed.
  let proxying = false;
  const proxy = async (): Promise<Capabilities["upstreams"] | undefined> => {
    proxying ||= hasUpstreams(root);
    return proxying ? (await open()).upstreams : undefined;
  };

  return {
    ...skills,
    tools: [...skills.tools, upstreamsTool(open)],
    register: (server) => void servers.add(server),
    async moreTools() {
      const upstreams = await proxy();
      return upstreams ? ((await upstreams.tools()) as Listing[]) : [];
    },
    async callOther(name, args, { deadline, signal }) {
      try {
        const upstreams = await proxy();
        return (await upstreams?.call(name, args, { waitMs: deadline - Date.now(), signal })) as CallToolResult;
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return { content: [{ type: "text", text: `Error: ${error.message}` }] };
      }
    },
    onToolsChanged(listener) {
      const folders = (): string => String([...capabilityFolders(root)].map(({ folder }) => folder));
      let known: string | undefined;
      let unsubscribe: (() => void) | undefined;
      const follow = async (): Promise<void> => {
        const before = known;
        const now = folders();
        known = now;
        for (const server of servers) {
          if (!server.isConnected()) servers.delete(server);
          else if (before !== undefined && before !== now) server.sendResourceListChanged();
        }
        const upstreams = await proxy();
        unsubscribe ??= upstreams?.onToolsChanged(listener);
        upstreams?.follow();
      };
      const look = (): void => void follow().catch(() => {});
      const timers = [setTimeout(look, 0).unref(), setInterval(look, POLL_MS).unref()];
      return () => {
        timers.forEach(clearTimeout);
        unsubscribe?.();
      };
    },
  };
}
