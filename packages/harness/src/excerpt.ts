import { redact } from "@librarian/base/secrets/redact";
import { clip, oneLine } from "@librarian/base/text";

const EXCERPT_CHARS = 500;

/** Another program's output on one line, with secrets removed, cut to fit in an error message. */
export function excerpt(text: string, keep: "start" | "end" = "start"): string {
  const line = oneLine(redact(Bun.stripANSI(text)).text);
  return keep === "end" && line.length > EXCERPT_CHARS ? `…${line.slice(-EXCERPT_CHARS)}` : clip(line, EXCERPT_CHARS);
}
