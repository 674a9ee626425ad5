import { READ_ONLY } from "@librarian/base/mcp/tool";
import { pageWithHint } from "@librarian/base/paging";
import type { Finder } from "@librarian/capabilities/reading";
import { TASK_MODES } from "@librarian/capabilities/task-modes";
import * as z from "zod";
import { skillsExtension } from "./skills.ts";
import { type Toolset, tool } from "./toolset.ts";

const INSTRUCTIONS =
  "Skills: before a non-trivial task, call librarian_resolve_capabilities with it and load what that names. The user's instructions outrank a skill's.";

const loadPackage = (): Promise<typeof import("@librarian/capabilities/reading")> =>
  import("@librarian/capabilities/reading");
const text = z.string().optional();
export const offset = z.int().min(0).optional();
const diagnostic = z.boolean().optional().describe("Explain the scores");
/** A number that is clamped to its range, not refused. */
const count = (range: string) => z.number().optional().describe(range);

function toolsOf(open: () => Promise<Finder>): Toolset["tools"] {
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
  ];
}

/**
 * The five tools that read a catalog, and its `skill://` resources. The local server and the Cloudflare Worker both
 * serve these. `hasContent` says whether the catalog holds a capability, without opening it.
 */
export function skillsToolset(open: () => Promise<Finder>, hasContent: () => boolean): Toolset {
  const skills = skillsExtension(open, hasContent);
  return {
    name: "capabilities",
    tools: toolsOf(open),
    isListed: hasContent,
    instructions: () => (hasContent() ? INSTRUCTIONS : undefined),
    extensions: () => [skills],
  };
}
