import { plural } from "@librarian/okf/page";
import { messageOf, UserError } from "@librarian/okf/problem";
import type { Git } from "./git.ts";
import type { KnowledgeBase } from "./knowledge-base.ts";
import { mergeCommit } from "./sync-merge.ts";

export interface Synced {
  text: string;
  /** Files that were committed first, because they had not been. */
  committed: number;
  received: number;
  sent: number;
  /** The other side's versions of files that both sides changed in the same place. */
  conflicts: string[];
}

/** How often to go round again when somebody else pushes between our fetch and our push. */
const ROUNDS = 3;
const NETWORK = { timeoutMs: 10 * 60_000 };

/** Commits the bundle, merges what the remote has, and pushes. The lock is never held over the network. */
export async function sync(kb: KnowledgeBase, onProgress?: (message: string) => void): Promise<Synced> {
  const { top, prefix, remote, ref } = await findRemote(kb);
  const result = { committed: 0, received: 0, sent: 0, conflicts: [] as string[] };
  const count = async (range: string): Promise<number> => Number((await top.ask(["rev-list", "--count", range])) ?? 0);
  for (let round = 1; ; round++) {
    onProgress?.(`Fetching from ${remote}`);
    const exists = await top.text(["ls-remote", remote, ref], NETWORK);
    if (exists) await top.text(["fetch", "--quiet", remote, ref], NETWORK);
    const theirs = exists && (await top.text(["rev-parse", "FETCH_HEAD"]));
    await kb.locked(async () => {
      result.committed += await kb.git.commit("librarian: sync");
      const ours = await top.ask(["rev-parse", "--verify", "HEAD"]);
      const incoming = theirs ? await count(ours ? `HEAD..${theirs}` : theirs) : 0;
      if (incoming === 0) return;
      const diverged = ours && (await count(`${theirs}..HEAD`)) > 0;
      const { commit, conflicts } = diverged
        ? await mergeCommit(top, prefix, theirs)
        : { commit: theirs, conflicts: [] };
      await top.text(["merge", "--quiet", "--ff-only", commit]);
      kb.rescan();
      result.received += incoming;
      result.conflicts.push(...conflicts);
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
  const { received, sent, conflicts } = result;
  const lines = [
    received + sent ? `Received ${plural(received, "commit")} and sent ${sent}.` : `Up to date with ${remote}.`,
    ...conflicts.map((path) => `Conflict: their version is kept as ${path}. Merge it into yours, then delete it.`),
  ];
  return { text: lines.join("\n"), ...result };
}

async function findRemote({
  git,
  root,
}: KnowledgeBase): Promise<{ top: Git; prefix: string; remote: string; ref: string }> {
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
  return { top: git.at(folder), prefix: await git.text(["rev-parse", "--show-prefix"]), remote, ref };
}
