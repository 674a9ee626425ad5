import { codeOf, messageOf } from "@librarian/base/errors";
import { clip, oneLine } from "@librarian/base/text";
import { SdkHttpError, SseError, UnauthorizedError } from "@modelcontextprotocol/client";
import { type Connection, ServerError } from "./connection.ts";
import { errorFilter } from "./credentials.ts";

/** The HTTP status behind one of the SDK's errors. */
export function statusOf(error: unknown): number | undefined {
  if (error instanceof UnauthorizedError) return 401;
  if (error instanceof SdkHttpError) return error.status;
  return error instanceof SseError ? error.code : undefined;
}

/** Anything thrown during an exchange, as a short reason that holds no credential. */
export function explain(error: unknown, connection: Connection, stderr: string): ServerError {
  const filter = errorFilter(connection);
  if (error instanceof ServerError) {
    const said = error.failure === "exited" || error.failure === "timeout" ? stderrSummary(filter(stderr)) : "";
    return new ServerError(said ? `${error.message}; it said: ${said}` : error.message, error.failure);
  }
  const status = statusOf(error);
  if (status === 401 || status === 403) {
    return new ServerError(`it wants a sign-in or other credentials (HTTP ${status})`, "unauthorized", status);
  }
  if (status !== undefined && status >= 300)
    return new ServerError(`it answered HTTP ${status}`, "unreachable", status);
  const message = clip(oneLine(filter(messageOf(error))), 400);
  const unreachable = connection.transport !== "stdio" && (error instanceof SseError || isNetworkError(error));
  return new ServerError(message, unreachable ? "unreachable" : "protocol");
}

function isNetworkError(error: unknown): boolean {
  return /^(E[A-Z_]+|Connection\w+|FailedToOpenSocket|\w*CERT\w*)$/.test(codeOf(error) ?? "");
}

/** The line that names the error, since a stack trace usually follows it; failing that, the last lines. */
function stderrSummary(stderr: string): string {
  const lines = Bun.stripANSI(stderr)
    .split("\n")
    .filter((line) => line.trim() && !/^\s+at /.test(line));
  const named = lines.findLast((line) => /^\s*\w*(error|exception)( \[\w+\])?:/i.test(line));
  return clip(oneLine(named ?? lines.slice(-3).join(" ")), 300);
}
