/** The kinds of work that a routing card can name. The tool's schema needs them at start-up, so they stand alone. */
export const TASK_MODES = ["create", "redesign", "audit", "fix", "review", "research", "integrate"] as const;
export type TaskMode = (typeof TASK_MODES)[number];
