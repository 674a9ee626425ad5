import { UserError } from "@librarian/base/errors";
import { checkInputLimits } from "@librarian/base/input-limits";
import { type Redaction, redact } from "@librarian/base/secrets/redact";
import { clip } from "@librarian/base/text";
import type { Memory } from "./types.ts";

interface Keeping {
  /** A person's choice to store their text as it is. */
  keepSecrets?: boolean;
  /** The file that the text goes into. Secrets that it already holds stay. */
  before?: string;
}

/** Returns the argument called `name` with its secrets redacted. Throws a `UserError` if it is empty or too long. */
export function checkAndRedact(name: string, text: string, { keepSecrets, before }: Keeping = {}): Redaction {
  if (!text.trim()) throw new UserError(`${name} is empty. Give some text.`);
  checkInputLimits({ [name]: text });
  return keepSecrets ? { text: text.toWellFormed(), found: [] } : redact(text.toWellFormed(), before);
}

/** The sentence that tells a caller what was taken out, or "". */
export function redactionNote(found: string[]): string {
  if (found.length === 0) return "";
  return `Redacted before anything saw it: ${clip([...new Set(found)].join(", "), 600)}.`;
}

export function refuseInsideWorker({ insideWorker }: Memory): void {
  if (!insideWorker) return;
  throw new UserError("This Librarian was started by one of its own workers. Use the librarian-okf tools instead.");
}

/** The parts of a reply that are not empty, a line each. */
export function joinLines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}
