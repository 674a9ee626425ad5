import { excerpt } from "./failure.ts";
import { SERVER_NAME } from "./locate.ts";
import { HarnessError } from "./types.ts";

/** `mcp__librarian_okf__` in Hermes, `mcp_librarian_okf_` in its older releases, `mcp__librarian_okf_` in OMP. */
const PREFIX = /^mcp__?librarian_okf__?/;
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
export function ownName(offered: string): string {
  return offered.replace(PREFIX, "");
}

export function compareTools(offered: string[], wanted: string[]): ToolDifference {
  const ours = offered.filter((name) => PREFIX.test(name));
  const missing = wanted.filter((name) => !ours.map(ownName).includes(name));
  const extra = offered.filter((name) => !ours.includes(name) || !wanted.includes(ownName(name)));
  return { exact: missing.length + extra.length === 0, missing, extra, foreign: ours.length < offered.length };
}

/** The refusal to prompt a worker whose tools are not exactly ours. */
export function wrongTools(name: string, profile: string, { missing, extra }: ToolDifference): HarnessError {
  const problem =
    extra.length > 0
      ? `has tools that are not Librarian's (${excerpt(extra.join(", "))}), so it was not prompted. ` +
        `Remove any plugin or server that adds them from ${profile}`
      : `did not get ${missing.join(", ")} from ${SERVER_NAME}, so it was not prompted. ` +
        `${REMEDY}, and see the logs of the profile ${profile}`;
  return new HarnessError("tools", `The ${name} worker ${problem}.`);
}

/** The model went on to answer although its last call never reached our server. */
export function lostTools(name: string, reason: string): HarnessError {
  return new HarnessError(
    "tools",
    `The ${name} worker lost its link to ${SERVER_NAME}. ${REMEDY}, then try again. It said: ${excerpt(reason)}`,
  );
}
