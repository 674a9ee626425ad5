import type { Tool } from "@librarian/base/mcp/tool";
import type { Call, Toolset } from "./toolset.ts";

/**
 * A toolset for callers who may only read. Tools that write, fetch, or reach another server are not listed, and a call
 * to one is refused with `remedy`. Upstreams' tools are left out.
 */
export function readOnly(toolset: Toolset, remedy: string): Toolset {
  const { moreTools: _list, callOther: _call, onToolsChanged: _watch, ...own } = toolset;
  const withheld = toolset.tools.filter((tool) => !onlyReads(tool)).map(({ name }) => name);
  return {
    ...own,
    tools: toolset.tools.filter(onlyReads),
    async callOther(name) {
      if (!withheld.includes(name)) return undefined;
      return { content: [{ type: "text", text: `Error: This service is read-only, so nothing was done. ${remedy}` }] };
    },
  };
}

function onlyReads({ annotations }: Tool<Call>): boolean {
  return annotations.readOnlyHint === true && annotations.openWorldHint === false;
}
