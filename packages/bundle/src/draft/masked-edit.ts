// A model sees masks in place of a file's secrets, so its edits are made to the masked text, and the secrets put back.
import { UserError } from "@librarian/base/errors";
import { forModel, MASK, maskOf } from "@librarian/base/model-text";
import { findSecrets } from "@librarian/base/secrets/find";
import { REDACTED } from "@librarian/base/secrets/redact";

export interface EditContext {
  /** The texts that the author has read. A mask may bring a secret from one of them, as when two notes are merged. */
  read: string[];
  /** Whether the secret may leave this file, because the author removes it by its mask or another file keeps it. */
  mayRemove(secret: string): boolean;
}

/**
 * Applies `edit` to the text as a model is shown it, and returns the result with real secrets in place of the masks.
 * Throws a `UserError` if that would lose a secret, write a placeholder over one, or leave one unmasked from now on.
 */
export function editMasked(text: string, edit: (masked: string) => string, context: EditContext): string {
  const edited = edit(forModel(text));
  const result = edited.includes("[MASKED") ? unmask(edited, [text, ...context.read]) : edited;
  const hasNewPlaceholder = countPlaceholders(result) > countPlaceholders(text);
  const kept = new Set(findSecrets(result).map(({ value }) => value));
  for (const { name, line, value } of findSecrets(text)) {
    if (kept.has(value)) continue;
    if (hasNewPlaceholder) {
      throw new UserError(
        `That would write a placeholder over ${name} (line ${line}). Keep ${maskOf(value)} there. Only a person can store a new secret: in an editor, or with \`librarian update --keep-secrets\`.`,
      );
    }
    if (!context.mayRemove(value)) {
      throw new UserError(
        `That would lose ${name} (line ${line}). Keep ${maskOf(value)} after its name, or remove it on purpose by replacing exact text that holds it.`,
      );
    }
  }
  return result;
}

/** Text to look for in `masked`. A person quotes the file's secrets as they are, so those become their masks. */
export function asMasked(quoted: string, masked: string, text: string): string {
  if (masked.includes(quoted)) return quoted;
  return findSecrets(text).reduce((result, { value }) => result.replaceAll(value, maskOf(value)), quoted);
}

function unmask(edited: string, sources: string[]): string {
  const secrets = new Map(sources.flatMap(findSecrets).map(({ value }) => [maskOf(value), value]));
  const result = edited.replace(MASK, (mask) => {
    const secret = secrets.get(mask);
    if (secret) return secret;
    if (sources.some((source) => source.includes(mask))) return mask;
    throw new UserError(
      `${mask} stands for nothing here. Read the concept that holds it, and copy the mask from there.`,
    );
  });
  const shown = forModel(result);
  for (const mask of new Set(edited.match(MASK))) {
    if (count(shown, mask) >= count(edited, mask)) continue;
    throw new UserError(`${mask} would no longer be recognised as a secret. Keep it right after its name, as it was.`);
  }
  return result;
}

function countPlaceholders(text: string): number {
  return count(text, REDACTED) + count(text, "[MASKED");
}

function count(text: string, part: string): number {
  return text.split(part).length - 1;
}
