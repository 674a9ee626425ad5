import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, UserError } from "@librarian/base/errors";
import { GitError, runGit } from "@librarian/base/git/run";
import { sha256 } from "@librarian/base/hash";
import { privateFolder } from "@librarian/base/private-files";
import { clip, oneLine } from "@librarian/base/text";
import { isSafePath } from "../../catalog/files.ts";
import type { Environment } from "../../options.ts";
import { withoutCredentials } from "../source.ts";
import { withLinksFollowed } from "./links.ts";
import type { Tree, TreeEntry } from "./tree.ts";

const TIMEOUT_MINUTES = 5;

const NO_SUCH_REF = "The repository has no such ref, or no commit yet. Check `ref`.";
const PRIVATE =
  "The repository is private or does not exist. Check its address, and give Git a credential or set GITHUB_TOKEN.";
const TOKEN_REFUSED =
  "GitHub refused GITHUB_TOKEN, and without it the repository is private or does not exist. Renew the token, or check the address.";

export class NoSuchRef extends UserError {}

export interface Remote {
  /** Anything that `git fetch` takes: a URL or an absolute path. */
  url: string;
  ref?: string;
  /** `owner/name`, for a repository on GitHub. */
  github?: string;
}

export function githubRemote(repository: string, ref?: string): Remote {
  return { url: `https://github.com/${repository}.git`, ref, github: repository };
}

/** The last part of a repository's address, without `.git`. */
export function repositoryName(url: string): string {
  return basename(withoutCredentials(url).replace(/\/?\.git\/?$/, "")).replace(/^.*:/, "");
}

/**
 * Fetches one commit into a bare repository under `cache` and reads it from there. Nothing is checked out, so no hook,
 * filter, submodule or symlink of the remote's has any effect.
 */
export async function fetchTree(remote: Remote, cache: string, env: Environment): Promise<Tree> {
  const folder = join(cache, sha256(remote.url).slice(0, 16));
  const git = gitIn(folder, env);
  const fetch = async (environment: Environment) => {
    privateFolder(cache, basename(folder));
    try {
      await git(["init", "--quiet", "--bare", "--template="]);
      const refspec = `+${remote.ref ?? "HEAD"}:refs/librarian/fetched`;
      await gitIn(
        folder,
        environment,
      )(["fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", remote.url, refspec]);
    } catch (error) {
      rmSync(folder, { recursive: true, force: true });
      const isShortId = error instanceof NoSuchRef && /^[\da-f]{7,39}$/i.test(remote.ref ?? "");
      throw isShortId
        ? new UserError(`Git cannot fetch a commit by its short id. Give all 40 digits of ${remote.ref} as \`ref\`.`)
        : error;
    }
  };
  // A fetch that was killed leaves lock files behind.
  const stale = ["shallow.lock", "config.lock", "refs/librarian/fetched.lock"];
  if (stale.some((lock) => existsSync(join(folder, lock)))) rmSync(folder, { recursive: true });
  await fetch(env).catch(async (error: unknown) => {
    if (!env.GITHUB_TOKEN || !remote.github || messageOf(error) !== PRIVATE) throw error;
    // GitHub refuses an expired token even for a public repository.
    await fetch({ ...env, GITHUB_TOKEN: undefined }).catch((again: unknown) => {
      throw messageOf(again) === PRIVATE ? new UserError(TOKEN_REFUSED) : again;
    });
  });

  const commit = (await git(["rev-parse", "refs/librarian/fetched^{commit}"])).toString().trim();
  const address = withoutCredentials(remote.url);
  const read: Tree["read"] = async (entries) => {
    const input = entries.map(({ sha }) => `${sha}\n`).join("");
    return entries.length === 0 ? [] : splitBatch(await git(["cat-file", "--batch"], input), entries);
  };
  const listed = parseTree((await git(["ls-tree", "-r", "-l", "-z", commit])).toString());
  return {
    name: repositoryName(remote.url),
    origin: {
      type: remote.github ? "github" : "git",
      repository: remote.github ?? address,
      ref: remote.ref ?? "HEAD",
      commit,
      revision: { kind: "git-commit", value: commit },
    },
    entries: await withLinksFollowed(listed, read),
    read,
    urlOf: (path) =>
      remote.github ? `https://github.com/${remote.github}/tree/${commit}/${encodeURI(path)}` : address,
  };
}

function parseTree(listing: string): TreeEntry[] {
  return [...listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)].map(([, mode, sha, size, path = ""]) => {
    const kind = mode === "120000" ? "symlink" : mode === "160000" ? "submodule" : undefined;
    return { path, sha, bytes: Number(size) || 0, refused: isSafePath(path) ? kind : "unsafe-path" };
  });
}

/** `cat-file --batch` gives a header line, the bytes and a newline for each object. */
function splitBatch(output: Buffer, entries: TreeEntry[]): Uint8Array[] {
  let position = 0;
  return entries.map(({ bytes }) => {
    const start = output.indexOf("\n", position) + 1;
    position = start + bytes + 1;
    return output.subarray(start, start + bytes);
  });
}

function gitIn(folder: string, env: Environment): (args: string[], input?: string) => Promise<Buffer> {
  const settings = ["-c", "core.hooksPath=/dev/null", "-c", "gc.autoDetach=false", `--git-dir=${folder}`];
  const options = { cwd: folder, env, extraEnv: fetchVariables(env), timeoutMs: TIMEOUT_MINUTES * 60_000 };
  return async (args, input) => {
    try {
      return await runGit([...settings, ...args], { ...options, input });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      const message = explain(error);
      throw message === NO_SUCH_REF ? new NoSuchRef(message) : new UserError(message);
    }
  };
}

/** Limits Git to ordinary protocols, keeps its messages in English for `explain`, and passes `GITHUB_TOKEN`. */
function fetchVariables(env: Environment): Environment {
  const at = Number(env.GIT_CONFIG_COUNT ?? 0);
  const token = env.GITHUB_TOKEN && {
    GIT_CONFIG_COUNT: String(at + 1),
    [`GIT_CONFIG_KEY_${at}`]: "http.https://github.com/.extraHeader",
    [`GIT_CONFIG_VALUE_${at}`]: `Authorization: Basic ${btoa(`x-access-token:${env.GITHUB_TOKEN}`)}`,
  };
  return { GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file", LC_ALL: "C", ...token };
}

const FAILURES: [RegExp, string][] = [
  [/couldn't find remote ref|not our ref/i, NO_SUCH_REF],
  [/authentication|could not read (username|password)|permission denied|error: 40[13]/i, PRIVATE],
  [/not found|not appear to be a git repository/i, "There is no Git repository at that address. Check it."],
  [/resolve host|connect|timed out/i, "The host cannot be reached. Check the address and the network."],
];

function explain({ output, timedOut }: GitError): string {
  if (timedOut) return `Git did not finish in ${TIMEOUT_MINUTES} minutes. Check the network.`;
  const known = FAILURES.find(([pattern]) => pattern.test(output));
  return known?.[1] ?? `Git failed: ${clip(oneLine(withoutCredentials(output)), 300)}`;
}
