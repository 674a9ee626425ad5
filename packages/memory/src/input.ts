import { UserError } from "@librarian/base/errors";
import { checkInputLimits } from "@librarian/base/input-limits";
import { type Redaction, redact } from "@librarian/base/redact";
import type { Memory } from "./types.ts";

/** Returns the argument called `name` with its secrets redacted. Throws a `UserError` if it is empty or too long. */
export function checkAndRedact(name: string, text: string): Redaction {
  if (!text.trim()) throw new UserError(`${name} is empty. Give some text.`);
  checkInputLimits({ [name]: text });
  return redact(text.toWellFormed());
}

/** The sentence that tells a caller what was taken out, or "". */
export function redactionNote(found: string[]): string {
  return found.length > 0 ? `Redacted before anything saw it: ${[...new Set(found)].join(", ")}.` : "";
}

export function refuseInsideWorker({ insideWorker }: Memory): void {
  if (!insideWorker) return;
  throw new UserError("This Librarian was started by one of its own workers. Use the librarian-okf tools instead.");
}

/** The parts of a reply that are not empty, a line each. */
export function joinLines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}
