import { messageOf, UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { deletedButKept } from "./deleted-elsewhere.ts";
import { checkOnlyBundleChanged, fetchTip, findRemote, NETWORK } from "./remote.ts";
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
  const remote = await findRemote(kb.git, kb.root);
  const { git, prefix, ref } = remote;
  const result = { committed: 0, received: 0, sent: 0 };
  const clashes: Clash[] = [];
  const kept: string[] = [];
  const count = async (range: string): Promise<number> => Number((await git.ask(["rev-list", "--count", range])) ?? 0);
  const head = (): Promise<string | undefined> => git.ask(["rev-parse", "--verify", "HEAD"]);
  for (let round = 1; ; round++) {
    onProgress?.(`Fetching from ${remote.name}`);
    const theirs = await fetchTip(remote);
    const started = await head();
    if (started) await checkOnlyBundleChanged(remote, started, theirs);
    await kb.locked(async () => {
      result.committed += await kb.git.commit("librarian: sync");
      if (!theirs) return;
      const ours = await head();
      const incoming = await count(ours ? `HEAD..${theirs}` : theirs);
      if (incoming === 0) return;
      const diverged = ours && (await count(`${theirs}..HEAD`)) > 0;
      const merged = diverged ? await mergeCommit(git, prefix, theirs) : { commit: theirs, clashes: [] };
      await git.text(["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", merged.commit]);
      kb.rescan();
      result.received += incoming;
      clashes.push(...merged.clashes);
      if (ours) kept.push(...(await deletedButKept(git, kb.root, prefix, ours)));
    });
    // The person may commit at any time, so what is pushed is the very commit that was checked.
    const tip = await head();
    result.sent = tip ? await count(theirs ? `${theirs}..${tip}` : tip) : 0;
    if (!tip || result.sent === 0) break;
    await checkOnlyBundleChanged(remote, tip, theirs);
    try {
      onProgress?.(`Pushing to ${remote.name}`);
      await git.text(
        ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", remote.name, `${tip}:${ref}`],
        NETWORK,
      );
      break;
    } catch (error) {
      if (round === ROUNDS) throw new UserError(`Your changes are committed but not shared. ${messageOf(error)}`);
    }
  }
  const { received, sent } = result;
  const lines = [
    received + sent ? `Received ${plural(received, "commit")} and sent ${sent}.` : `Up to date with ${remote.name}.`,
    ...clashes.map(({ kind, path }) => ADVICE[kind](path)),
    ...(kept.length > 0 ? [keptNotice(kept)] : []),
  ];
  const conflicts = clashes.filter(({ kind }) => !kind.startsWith("moved-")).map(({ path }) => path);
  return { text: lines.join("\n"), ...result, conflicts };
}

function keptNotice(paths: string[]): string {
  const names = paths.slice(0, 10).join(", ") + (paths.length > 10 ? ` and ${paths.length - 10} more` : "");
  return `Deleted elsewhere, but still in this clone's history: ${names}. To purge one here too, run \`librarian forget <path>\`.`;
}
