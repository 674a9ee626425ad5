// A secret leaves a file only on purpose, or when another concept that the author has read or written holds it.
import { UserError } from "@librarian/base/errors";
import { maskOf } from "@librarian/base/model-text";
import { findSecrets, type Secret } from "@librarian/base/secrets/find";
import type { Concept } from "../types.ts";
import { editMasked } from "./masked-edit.ts";
import type { Staging } from "./staging.ts";

/** Edits a file's text as a model sees it. `replaced` is exact text that the author has chosen to take out. */
export function editKeepingSecrets(
  staging: Staging,
  path: string,
  text: string,
  edit: (masked: string) => string,
  replaced = "",
): string {
  const read = [...staging.originals.values()].flatMap((concept) => concept?.text ?? []);
  const mayRemove = (secret: string): boolean =>
    replaced.includes(maskOf(secret)) || replaced.includes(secret) || holdsElsewhere(staging, secret, path);
  return editMasked(text, edit, { read, mayRemove });
}

/** A secret that would be lost with this concept. */
export function secretOnlyIn(staging: Staging, { path, text }: Concept): Secret | undefined {
  return findSecrets(text).find(({ value }) => !holdsElsewhere(staging, value, path));
}

/** Refuses to delete a concept with which a secret would be lost. */
export function checkLosesNoSecret(staging: Staging, deleted: Concept): void {
  const lost = secretOnlyIn(staging, deleted);
  if (!lost) return;
  throw new UserError(
    `Only ${deleted.path} holds ${lost.name} (line ${lost.line}). First copy ${maskOf(lost.value)}, after its name, to the concept that replaces it.`,
  );
}

/** Whether a concept other than `path`, among those that the author has read or written, now holds this text. */
function holdsElsewhere(staging: Staging, text: string, path: string): boolean {
  const others = [...staging.originals.keys()].filter((other) => other !== path);
  return others.some((other) => staging.peek(other)?.text.includes(text));
}
