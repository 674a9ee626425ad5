import { findSecrets, replaceSecrets } from "./find.ts";

/** What is stored in place of a secret. */
export const REDACTED = "[REDACTED]";

export interface Redaction {
  text: string;
  /** What was taken out, without its value: `DB_PASSWORD (line 3)`. */
  found: string[];
}

/** Takes the secrets out of text that is about to be stored. Those that `before` already holds are not new, and stay. */
export function redact(text: string, before = ""): Redaction {
  const secrets = findSecrets(text).filter(({ value }) => !before.includes(value));
  const found = secrets.map(({ name, line }) => `${name} (line ${line})`);
  return { text: replaceSecrets(text, secrets, () => REDACTED), found };
}
