import { dataForModel } from "@librarian/base/model-text";

/** A value as JSON for a prompt. Secrets are masked, and `@`, which would attach a file, is written as its escape. */
export function quote(value: unknown): string {
  return escapeMentions(JSON.stringify(dataForModel(value)) ?? "null");
}

/** A whole prompt that can neither attach a file nor be taken for a command such as `/model`. */
export function escapePrompt(text: string): string {
  const escaped = escapeMentions(text.toWellFormed());
  return /^(?:[\p{L}\p{N}]|#+ )/u.test(escaped) ? escaped : `Your task:\n${escaped}`;
}

function escapeMentions(text: string): string {
  return text.replaceAll("@", "\\u0040");
}

/** A path as one word of a command that the user is told to run. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
