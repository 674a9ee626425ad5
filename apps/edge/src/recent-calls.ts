import type { Call } from "@librarian/mcp/activity";

const KEPT_CALLS = 200;
const FILTERS = ["client", "method", "tool", "status"] as const;

/** The last calls that one instance of the Worker answered. They go when the instance does. */
export class RecentCalls {
  #calls: Call[] = [];

  append(call: Call): void {
    this.#calls = [call, ...this.#calls].slice(0, KEPT_CALLS);
  }

  /** Last finished first. Each filter that is given must match exactly. */
  matching(filter: Record<string, string | undefined>): Call[] {
    return this.#calls.filter((call) => FILTERS.every((name) => !filter[name] || call[name] === filter[name]));
  }
}
