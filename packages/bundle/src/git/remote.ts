import { UserError } from "@librarian/base/errors";
import type { Git } from "./git.ts";

/** Where a bundle is shared. */
export interface Remote {
  /** Git, run at the top of the repository. */
  git: Git;
  /** The bundle's folder within the repository. */
  prefix: string;
  name: string;
  /** The local branch. */
  branch: string;
  /** The remote's branch, as `refs/heads/<name>`. */
  ref: string;
}

/** For commands that reach the remote. */
export const NETWORK = { timeoutMs: 10 * 60_000 };

/** The remote and branch to sync the bundle at `root` with. Throws, with the remedy, when there is none. */
export async function findRemote(git: Git, root: string): Promise<Remote> {
  const repository = await git.repository().catch(() => undefined);
  if (!repository) {
    throw new UserError(`${root} is in no Git repository. Run \`git init\` and \`git remote add origin <url>\` there.`);
  }
  if (await repository.ignores("log.md")) {
    throw new UserError(
      `The repository at ${repository.root} ignores ${root}. Run \`git init\` there to give it its own.`,
    );
  }
  const branch = await repository.branch();
  if (!branch) throw new UserError("The repository is on no branch. Finish any rebase, or run `git switch <branch>`.");
  if (await repository.isMerging()) {
    throw new UserError("The repository is in the middle of a merge. Finish or abort it, then sync again.");
  }
  const remotes = await repository.remotes();
  const tracked = await repository.config(`branch.${branch}.remote`);
  const name = [tracked, "origin", remotes[0]].find((candidate) => candidate && remotes.includes(candidate));
  if (!name) throw new UserError(`The repository has no remote. Run \`git remote add origin <url>\` in ${root}.`);
  const ref = (await repository.config(`branch.${branch}.merge`)) ?? `refs/heads/${branch}`;
  return { git: git.at(repository.root), prefix: repository.prefix, name, branch, ref };
}

/** Fetches the remote's branch and returns its commit, or undefined when the remote is still empty. */
export async function fetchTip(remote: Remote): Promise<string | undefined> {
  const { git, name, ref } = remote;
  const heads = await git.text(["ls-remote", "--heads", name], NETWORK);
  const refs: string[] = heads.match(/refs\/heads\/.*/g) ?? [];
  if (refs.length === 0) return undefined;
  if (!refs.includes(ref)) throw missingBranch(remote, refs);
  await git.text(["fetch", "--quiet", name, ref], NETWORK);
  return git.text(["rev-parse", "FETCH_HEAD"]);
}

/** Pushing a new branch beside the remote's own would look like a sync, but no other clone would see it. */
function missingBranch({ name, branch, ref }: Remote, refs: string[]): UserError {
  const likeliest = refs.find((other) => /^refs\/heads\/(?:main|master)$/.test(other)) ?? refs[0] ?? "";
  const short = (full: string): string => full.replace("refs/heads/", "");
  return new UserError(
    `${name} has no branch ${short(ref)}. To share its ${short(likeliest)}, run \`git config branch.${branch}.merge ${likeliest}\`; to start a new branch there, \`git push -u ${name} ${branch}\`. Then sync again.`,
  );
}
