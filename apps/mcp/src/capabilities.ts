import { UserError } from "@librarian/base/errors";
import { pageWithHint } from "@librarian/base/paging";
import { READ_ONLY } from "@librarian/base/tool";
import type { Capabilities } from "@librarian/capabilities";
import { capabilityFolders, hasCapabilities, hasUpstreams } from "@librarian/capabilities/folders";
import { TASK_MODES } from "@librarian/capabilities/task-modes";
import type { CallToolResult, Tool as Listing, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { skillsExtension } from "./skills.ts";
import { type Toolset, tool } from "./toolset.ts";

const INSTRUCTIONS =
  "Skills: before a non-trivial task, call librarian_resolve_capabilities with it and load what that names. The user's instructions outrank a skill's.";
const POLL_MS = 2000;

const loadPackage = (): Promise<typeof import("@librarian/capabilities")> => import("@librarian/capabilities");
const text = z.string().optional();
const offset = z.int().min(0).optional();
const diagnostic = z.boolean().optional().describe("Explain the scores");
/** A number that is clamped to its range, not refused. */
const count = (range: string) => z.number().optional().describe(range);

function toolsOf(open: () => Promise<Capabilities>): Toolset["tools"] {
  return [
    tool({
      name: "librarian_resolve_capabilities",
      description:
        "Pick the skill for a task, and up to two that support it. Pass the whole task, then give each entrypoint to librarian_load_capability.",
      input: {
        task: z.string(),
        taskMode: z.enum(TASK_MODES).optional(),
        // Any JSON is taken, but some providers refuse a property that has no type.
        projectContext: z.unknown().optional().meta({ type: "object", description: "Such as the stack in use" }),
        profile: text,
        maxCapabilities: count("1-3"),
        maxCharacters: count("1000-50000, default 8000"),
      },
      annotations: READ_ONLY,
      async run(request) {
        const capabilities = await open();
        return JSON.stringify(await capabilities.resolve(request));
      },
    }),
    tool({
      name: "librarian_search_capabilities",
      description: "Search the skills. Gives the best file of each; with capabilityId, the best files of that one.",
      input: { query: z.string(), limit: count("Default 8"), capabilityId: text, diagnostic },
      annotations: READ_ONLY,
      run: async (request) => (await open()).search(request),
    }),
    tool({
      name: "librarian_capability_info",
      description:
        "A skill's origin, review state and files. With path (such as SKILL.md): that file's headings and their sizes. With query too: the best headings and the files they link.",
      input: { id: z.string(), path: text, query: text, headingLimit: count("1-8, default 5"), diagnostic, offset },
      annotations: READ_ONLY,
      async run({ id, offset, ...request }) {
        const { capabilityInfo } = await loadPackage();
        const { catalog } = await open();
        const info = await capabilityInfo(catalog.getForAgent(id), request);
        return pageWithHint(info, offset);
      },
    }),
    tool({
      name: "librarian_load_capability",
      description:
        "Load a skill: one heading of a file with its subsections (cheapest), one file by path, or a section of its files.",
      input: {
        id: z.string(),
        path: text,
        heading: text,
        section: z.enum(["full", "skill", "agents", "shared", "references"]).optional(),
        offset,
        characters: count("The most to return; default 10000"),
      },
      annotations: READ_ONLY,
      async run({ id, ...request }) {
        const { loadCapability } = await loadPackage();
        const { catalog } = await open();
        return loadCapability(catalog.getForAgent(id), request);
      },
    }),
    tool({
      name: "librarian_list_capabilities",
      description: "List every skill, with its origin and review state.",
      input: { offset },
      annotations: READ_ONLY,
      async run({ offset }) {
        const { listCapabilities } = await loadPackage();
        const { catalog } = await open();
        const all = catalog.allForAgents({ fresh: true });
        return pageWithHint(listCapabilities(all), offset);
      },
    }),
    tool({
      name: "librarian_list_upstreams",
      description: "Check the MCP servers that skills declare. Their tools are named <id>__<tool>.",
      input: { offset },
      annotations: { ...READ_ONLY, openWorldHint: true },
      async run({ offset }, call) {
        const { upstreams } = await open();
        const states = await upstreams.status({ waitMs: call.deadline - Date.now() });
        const { describeUpstreams } = await loadPackage();
        return pageWithHint(describeUpstreams(states, upstreams.timing), offset);
      },
    }),
  ];
}

/** The six capability tools, the `skill://` resources and the upstreams' tools, for the catalog at `root`. */
export function capabilitiesToolset(open: () => Promise<Capabilities>, root: string): Toolset {
  const skills = skillsExtension(open, root);
  const servers = new Set<McpServer>();
  // Nothing is loaded until the catalog has an upstream. The flag then stays set, so that removing the last is noticed.
  let proxying = false;
  const proxy = async (): Promise<Capabilities["upstreams"] | undefined> => {
    proxying ||= hasUpstreams(root);
    return proxying ? (await open()).upstreams : undefined;
  };

  return {
    name: "capabilities",
    tools: toolsOf(open),
    isListed: () => hasCapabilities(root),
    instructions: () => (hasCapabilities(root) ? INSTRUCTIONS : undefined),
    extensions: () => [skills],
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
