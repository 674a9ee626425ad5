/** What kind of mistake a `UserError` is, for callers that answer with a status code. */
export type Mistake = "invalid" | "not-found" | "conflict";

/**
 * A mistake that the caller can mend. Its message names the cause and the remedy, and is shown as it is.
 * Any other error is a fault of ours.
 */
export class UserError extends Error {
  constructor(
    message: string,
    readonly mistake: Mistake = "invalid",
  ) {
    super(message);
  }
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}
