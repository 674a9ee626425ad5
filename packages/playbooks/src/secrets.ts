import { redact } from "@librarian/base/secrets/redact";

/** Plain data with every secret in its strings redacted, and the sentence that says so, or "". */
export function withoutSecrets<T>(data: T): { clean: T; notice: string } {
  const kinds = new Set<string>();
  const clean = JSON.parse(JSON.stringify(data), (_, value) => {
    if (typeof value !== "string") return value;
    const { text, found } = redact(value.toWellFormed());
    for (const kind of found) kinds.add(kind);
    return text;
  });
  return { clean, notice: kinds.size > 0 ? `Redacted before storing: ${[...kinds].join(", ")}.` : "" };
}
