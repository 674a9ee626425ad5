import { clip, plural } from "@librarian/base/text";
import type { Timing } from "./upstream.ts";

/** What may be shown of an upstream: no address, no header and no variable's value. */
export interface UpstreamStatus {
  id: string;
  transport?: string;
  /** The names of the variables that its `mcp.json` uses. */
  variables: string[];
  state: "available" | "unavailable" | "unchecked" | "blocked" | "disabled" | "invalid" | "unconfigured";
  /** Why it is not contacted, or the kind of failure, such as `timeout`. */
  reason?: string;
  /** `stale`: the list is the last good one. */
  cache: "fresh" | "stale" | "empty";
  tools: string[];
  /** The tools that are not listed, each with the fault in its schema. */
  leftOut?: string[];
  checkedAt?: string;
  latencyMs?: number;
}

/** The upstreams as text. */
export function describeUpstreams(upstreams: UpstreamStatus[], { discoveryMs, cacheMs }: Timing): string {
  if (upstreams.length === 0) return "No capability declares an upstream MCP server (an mcp.json in its folder).";
  const rows = upstreams.flatMap(
    ({ id, transport, variables, state, reason, cache, tools, leftOut = [], checkedAt, latencyMs }) => {
      const facts = [transport, variables.length > 0 && `variables ${variables.join(", ")}`];
      if (checkedAt) facts.push(`checked ${checkedAt} in ${latencyMs} ms`, `cache ${cache}`);
      return [
        `- ${id}: ${state}${reason ? ` (${reason})` : ""}`,
        `  ${facts.filter(Boolean).join("; ")}`,
        tools.length > 0 ? `  ${plural(tools.length, "tool")}: ${clip(tools.join(", "), 1500)}` : "",
        leftOut.length > 0
          ? `  Left out, since a model's provider would refuse them: ${clip(leftOut.join(", "), 1500)}`
          : "",
      ].filter((line) => line.trim());
    },
  );
  return [...rows, `Discovery times out after ${discoveryMs / 1000} s and is cached for ${cacheMs / 1000} s.`].join(
    "\n",
  );
}
