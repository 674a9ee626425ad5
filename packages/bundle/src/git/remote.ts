import { UserError } from "@librarian/base/errors";
import type { Git } from "./git.ts";

/** Where a bundle is shared. */
export interface Remote {
  /** Git, run at the top of the repository. */
  git: Git;
  /** The bundle's folder within the repository. */
  prefix: string;
  name: string;
  /** The branch, which has the same name here and there. */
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
  const { branch } = await git.commitTarget();
  const remotes = await repository.remotes();
  const tracked = await repository.config(`branch.${branch}.remote`);
  const name = [tracked, "origin", remotes[0]].find((candidate) => candidate && remotes.includes(candidate));
  if (!name) throw new UserError(`The repository has no remote. Run \`git remote add origin <url>\` in ${root}.`);
  const ref = `refs/heads/${branch}`;
  const upstream = await repository.config(`branch.${branch}.merge`);
  if (upstream && upstream !== ref) {
    throw new UserError(
      `${branch} follows ${shortName(upstream)}, and sync pushes to no branch of another name. ${remedies(name, branch, upstream)}`,
    );
  }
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
function missingBranch({ name, branch }: Remote, refs: string[]): UserError {
  const likeliest = refs.find((other) => /^refs\/heads\/(?:main|master)$/.test(other)) ?? refs[0] ?? "";
  return new UserError(`${name} has no branch ${branch}. ${remedies(name, branch, likeliest)}`);
}

function remedies(remote: string, branch: string, otherRef: string): string {
  const other = shortName(otherRef);
  return `To share ${other}, switch to it, or rename this branch with \`git branch -m ${other}\`. To start a new branch there, run \`git push -u ${remote} ${branch}\`. Then sync again.`;
}

function shortName(ref: string): string {
  return ref.replace("refs/heads/", "");
}

/** Throws when a commit that `theirs` lacks, up to `ours`, touches a file outside the bundle. */
export async function checkOnlyBundleChanged({ git, prefix }: Remote, ours: string, theirs?: string): Promise<void> {
  if (prefix === "") return;
  const commits = await git.bytes(["rev-list", theirs ? `${theirs}..${ours}` : ours]);
  // With `-c`, a merge counts only for what it changed beyond its parents.
  const options = ["--stdin", "--no-commit-id", "--root", "-r", "-c", "--name-only", "-z", "--ignore-submodules=none"];
  const names = await git.text(["diff-tree", ...options], { input: commits });
  const outside = names.split("\0").find((name) => name && !name.startsWith(prefix));
  if (outside) {
    throw new UserError(
      `Nothing was sent: ${outside} is outside the bundle, and a commit that is not pushed yet changes it. Push that work yourself or move it to another branch, then sync again.`,
    );
  }
}
