import { UserError } from "@librarian/base/errors";
import { findSecrets } from "@librarian/base/secrets/find";
import { clip } from "@librarian/base/text";
import { toConcept } from "../concept.ts";
import type { Edit } from "../types.ts";
import { References } from "./references.ts";
import type { Team } from "./team.ts";

/**
 * Refuses edits that would bring into a team's checkout a secret, or a link or source that teammates cannot follow,
 * such as one to a personal note. What a note held before may stay. Throws `UserError`.
 */
export function checkSharable(team: Team, edits: Edit[], aliased: (name: string) => string[]): void {
  const written = edits.flatMap(({ path, after }) => (after ? [path] : []));
  const references = new References(team.checkout.root, [...team.files(), ...written], aliased);
  for (const { path, before, after } of edits) {
    if (!after) continue;
    const old = toConcept(path, before ?? new Uint8Array());
    const concept = toConcept(path, after);
    const secret = findSecrets(concept.text).find(({ value }) => !old.text.includes(value));
    if (secret) {
      throw new UserError(`Nothing was written: a team note may hold no secret (${secret.name}). Take it out.`);
    }
    const known = new Set(references.deadIn(old).map(({ target }) => target));
    const added = references.deadIn(concept).find(({ target }) => !known.has(target));
    if (added) {
      throw new UserError(
        `Nothing was written: the ${added.kind} ${clip(added.target, 200)} is not in the repository, and a team note may not point to a personal note or file. Take it out, or first run \`librarian share\` on that note.`,
      );
    }
  }
}
