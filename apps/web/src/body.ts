import { UserError } from "@librarian/base/errors";
import { checkInputLimits } from "@librarian/base/input-limits";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { z } from "zod";

const MIB = 2 ** 20;
/** The largest request to `/mcp`. */
export const MAX_MCP_BYTES = 4 * MIB;
/** The largest request to `/api`: room for the largest concept, escaped as JSON. */
export const MAX_API_BYTES = 64 * MIB;

/** Refuses a body over `bytes`, whether or not its length is declared. */
export function limitBody(bytes: number): MiddlewareHandler {
  const error = `The request is over the limit of ${bytes / MIB} MiB. Send less at a time.`;
  return bodyLimit({ maxSize: bytes, onError: (c) => c.json({ error }, 413, { Connection: "close" }) });
}

/** A request's JSON body, checked. */
export async function jsonBody<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const body = await c.req.json().catch(() => {
    throw new UserError("The request's body is not JSON. Send one JSON object.");
  });
  return checked(body, schema);
}

/** Checks input against a schema and the limits. A mistake names the field. */
export function checked<T>(input: unknown, schema: z.ZodType<T>): T {
  const result = schema.safeParse(input);
  if (result.success) {
    checkInputLimits(result.data);
    return result.data;
  }
  const faults = result.error.issues.slice(0, 5).map(({ path, message }) => `${path.join(".") || "body"}: ${message}`);
  throw new UserError(faults.join("; "));
}
