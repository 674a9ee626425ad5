import { UserError } from "@librarian/base/errors";
import type { Repository } from "@librarian/base/git/repository";
import { type StateFormat, StateStore } from "@librarian/base/state-store";
import { z } from "zod";

/** For each bundle's folder, the repository around it that a person agreed to use. */
const ALLOWED: StateFormat<Record<string, string>> = {
  name: "allowed-repositories",
  version: 1,
  schema: z.record(z.string(), z.string()),
  empty: {},
};

/**
 * Throws unless the bundle may be committed to this repository. A repository that merely lies around a bundle, such as
 * a home folder's dotfiles, needs a person's yes. One that tracks its notes already has it.
 */
export async function checkAllowed(repository: Repository, bundle: string, home: string | undefined): Promise<void> {
  if (repository.prefix === "" || (await repository.tracks("*.md"))) return;
  if (home && new StateStore(home, ALLOWED).read()[bundle] === repository.root) return;
  throw new UserError(
    `${bundle} lies inside the repository at ${repository.root}, which does not track it. Run \`git init\` there to give it its own. To put the notes in that repository and on its remote, run \`librarian sync --use-repository\`.`,
  );
}

/** Records a person's yes to committing a bundle to the repository around it. */
export async function allowRepository(repository: Repository, bundle: string, home: string): Promise<void> {
  await new StateStore(home, ALLOWED).update((allowed) => ({ ...allowed, [bundle]: repository.root }));
}
