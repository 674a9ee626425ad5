import type { SessionContext } from "./adapter.ts";
import { excerpt } from "./excerpt.ts";
import { SERVER_NAME } from "./locate.ts";
import { HarnessError } from "./types.ts";

const REMEDY = "Run `librarian doctor`";

/** How the tools that a harness offers its model differ from ours. */
export interface ToolDifference {
  exact: boolean;
  missing: string[];
  extra: string[];
  /** Whether an extra tool comes from anywhere but our server. */
  foreign: boolean;
}

/** A tool's name without the harness's prefix for our server. */
export function withoutPrefix(name: string, toolPrefix: string): string {
  return name.startsWith(toolPrefix) ? name.slice(toolPrefix.length) : name;
}

export function compareTools(offered: string[], { tools, toolPrefix }: SessionContext): ToolDifference {
  const missing = tools.filter((tool) => !offered.includes(toolPrefix + tool));
  const extra = offered.filter((name) => !tools.some((tool) => name === toolPrefix + tool));
  const foreign = extra.some((name) => !name.startsWith(toolPrefix));
  return { exact: missing.length + extra.length === 0, missing, extra, foreign };
}

/** Throws unless the tools that a harness offers are exactly ours. */
export function requireOurTools(offered: string[], context: SessionContext): void {
  const difference = compareTools(offered, context);
  if (!difference.exact) throw wrongTools(context, difference);
}

/** The refusal to run a worker whose tools are not exactly ours. */
export function wrongTools({ title, profile }: SessionContext, { missing, extra }: ToolDifference): HarnessError {
  const problem =
    extra.length > 0
      ? `has tools that are not Librarian's (${excerpt(extra.join(", "))}), so it was stopped. ` +
        `Remove any plugin or server that adds them from ${profile}`
      : `did not get ${missing.join(", ")} from ${SERVER_NAME}, so it was stopped. ` +
        `${REMEDY}, and check that nothing in ${profile} blocks that server or its tools`;
  return new HarnessError("tools", `The ${title} worker ${problem}.`);
}

/** The model went on to answer although its last call never reached our server. */
export function lostTools({ title }: SessionContext, reason: string): HarnessError {
  return new HarnessError(
    "tools",
    `The ${title} worker lost its link to ${SERVER_NAME}. ${REMEDY}, then try again. It said: ${excerpt(reason)}`,
  );
}
