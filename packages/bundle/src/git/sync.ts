import { messageOf, UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import type { KnowledgeBase } from "../knowledge-base.ts";
import type { Git } from "./git.ts";
import { type Clash, mergeCommit } from "./sync-merge.ts";

export interface Synced {
  text: string;
  /** Files that were committed first, because they had not been. */
  committed: number;
  received: number;
  sent: number;
  /** The conflicting copies that the merge made. */
  conflicts: string[];
}

/** How often to go round again when somebody else pushes between our fetch and our push. */
const ROUNDS = 3;
const NETWORK = { timeoutMs: 10 * 60_000 };
const ADVICE: Record<Clash["kind"], (path: string) => string> = {
  "both-changed": (path) => `Conflict: their version is kept as ${path}. Merge it into yours, then delete it.`,
  "changed-and-deleted": (path) =>
    `Conflict: one side deleted a file that the other changed, which is kept as ${path}. Rename it back, or delete it.`,
  "moved-and-deleted": (path) =>
    `One side deleted a file that the other moved to ${path}. It stays: delete it if it should go.`,
  "moved-and-changed": (path) => `One side moved a file to ${path}, and the other side's edit has followed it there.`,
  "moved-apart": (path) => `The two sides moved one file to different places. Both stay: delete ${path} or its twin.`,
};

/** Commits the bundle, merges what the remote has, and pushes. The lock is never held over the network. */
export async function sync(kb: KnowledgeBase, onProgress?: (message: string) => void): Promise<Synced> {
  const { top, prefix, remote, branch, ref } = await findRemote(kb);
  const result = { committed: 0, received: 0, sent: 0 };
  const clashes: Clash[] = [];
  const count = async (range: string): Promise<number> => Number((await top.ask(["rev-list", "--count", range])) ?? 0);
  for (let round = 1; ; round++) {
    onProgress?.(`Fetching from ${remote}`);
    const exists = await hasBranch(top, remote, branch, ref);
    if (exists) await top.text(["fetch", "--quiet", remote, ref], NETWORK);
    const theirs = exists ? await top.text(["rev-parse", "FETCH_HEAD"]) : "";
    await kb.locked(async () => {
      result.committed += await kb.git.commit("librarian: sync");
      const ours = await top.ask(["rev-parse", "--verify", "HEAD"]);
      const incoming = theirs ? await count(ours ? `HEAD..${theirs}` : theirs) : 0;
      if (incoming === 0) return;
      const diverged = ours && (await count(`${theirs}..HEAD`)) > 0;
      const merged = diverged ? await mergeCommit(top, prefix, theirs) : { commit: theirs, clashes: [] };
      await top.text(["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", merged.commit]);
      kb.rescan();
      result.received += incoming;
      clashes.push(...merged.clashes);
    });
    result.sent = await count(theirs ? `${theirs}..HEAD` : "HEAD");
    if (result.sent === 0) break;
    try {
      onProgress?.(`Pushing to ${remote}`);
      await top.text(["push", "--quiet", remote, `HEAD:${ref}`], NETWORK);
      break;
    } catch (error) {
      if (round === ROUNDS) throw new UserError(`Your changes are committed but not shared. ${messageOf(error)}`);
    }
  }
  const { received, sent } = result;
  const lines = [
    received + sent ? `Received ${plural(received, "commit")} and sent ${sent}.` : `Up to date with ${remote}.`,
    ...clashes.map(({ kind, path }) => ADVICE[kind](path)),
  ];
  const conflicts = clashes.filter(({ kind }) => !kind.startsWith("moved-")).map(({ path }) => path);
  return { text: lines.join("\n"), ...result, conflicts };
}

/** False for a remote that has no branch yet. Where it has only others, a push would share nothing with anyone. */
async function hasBranch(git: Git, remote: string, branch: string, ref: string): Promise<boolean> {
  const refs: string[] = (await git.text(["ls-remote", "--heads", remote], NETWORK)).match(/refs\/heads\/.*/g) ?? [];
  if (refs.length === 0 || refs.includes(ref)) return refs.length > 0;
  const likeliest = refs.find((other) => /^refs\/heads\/(?:main|master)$/.test(other)) ?? refs[0];
  throw new UserError(
    `${remote} has no branch ${ref.replace("refs/heads/", "")}. To share its ${likeliest?.replace("refs/heads/", "")}, run \`git config branch.${branch}.merge ${likeliest}\`; to start a new branch there, \`git push -u ${remote} ${branch}\`. Then sync again.`,
  );
}

async function findRemote({
  git,
  root,
}: KnowledgeBase): Promise<{ top: Git; prefix: string; remote: string; branch: string; ref: string }> {
  const folder = await git.ask(["rev-parse", "--show-toplevel"]);
  if (!folder)
    throw new UserError(`${root} is in no Git repository. Run \`git init\` and \`git remote add origin <url>\` there.`);
  const ignored = await git.text(["check-ignore", "log.md"], { env: { GIT_LITERAL_PATHSPECS: "0" } }).catch(() => "");
  if (ignored)
    throw new UserError(`The repository at ${folder} ignores ${root}. Run \`git init\` there to give it its own.`);
  const branch = await git.ask(["symbolic-ref", "--short", "HEAD"]);
  if (!branch) throw new UserError("The repository is on no branch. Finish any rebase, or run `git switch <branch>`.");
  if (await git.ask(["rev-parse", "--verify", "MERGE_HEAD"])) {
    throw new UserError("The repository is in the middle of a merge. Finish or abort it, then sync again.");
  }
  const remotes = (await git.text(["remote"])).split("\n").filter(Boolean);
  const tracked = await git.ask(["config", `branch.${branch}.remote`]);
  const remote = [tracked, "origin", remotes[0]].find((name) => name && remotes.includes(name));
  if (!remote) throw new UserError(`The repository has no remote. Run \`git remote add origin <url>\` in ${root}.`);
  const ref = (await git.ask(["config", `branch.${branch}.merge`])) ?? `refs/heads/${branch}`;
  return { top: git.at(folder), prefix: await git.text(["rev-parse", "--show-prefix"]), remote, branch, ref };
}
