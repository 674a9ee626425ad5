import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { type CapabilityOptions, cacheFolder } from "../../options.ts";
import type { Link } from "../report.ts";
import { type Source, withoutCredentials } from "../source.ts";
import { folderTree, installedFolders } from "./folder.ts";
import { fetchTree, githubRemote, NoSuchRef, type Remote } from "./git.ts";
import type { Tree } from "./tree.ts";
import { linksOn } from "./web-catalog.ts";

/** What a source holds now. A part that cannot be read is in `errors`, and the others are still there. */
export interface SourceContents {
  trees: Tree[];
  errors: string[];
  revision?: string;
  links?: Link[];
  /** The folders to scan, where they differ from the source's `roots`. */
  roots?: string[];
}

/** Fetches or lists what a source points at. It writes only to the cache. */
export async function openSource(
  source: Source,
  declared: Source[],
  options: CapabilityOptions,
): Promise<SourceContents> {
  const contents: SourceContents = { trees: [], errors: [] };
  const attempt = (work: () => Promise<unknown>, label = "") =>
    work().catch((error) => contents.errors.push(label + withoutCredentials(messageOf(error))));
  const fetch = (remote: Remote) => fetchTree(remote, join(cacheFolder(options), "git"), options.env);

  if (source.type === "web-catalog") {
    await attempt(async () => {
      const { links, revision } = linksOn(await pageAt(source.url, options), source.allowedRepositories, declared);
      Object.assign(contents, { links, revision: revision.value });
      const discoverySource = { type: "website", url: withoutCredentials(source.url), name: source.id, revision };
      for (const { repository } of links.filter(({ status }) => status === "allowed")) {
        await attempt(async () => {
          const tree = await fetch(githubRemote(repository));
          contents.trees.push({ ...tree, origin: { ...tree.origin, discoverySource } });
        }, `${repository}: `);
      }
    });
    return contents;
  }
  if (source.type === "folder") {
    const seen = new Set<string>();
    const installed = source.installed ? await installedFolders(options.env.HOME ?? homedir(), options.env) : [];
    for (const path of [...source.paths, ...installed])
      await attempt(async () => contents.trees.push(folderTree(localPath(path, options), seen)));
  } else if (source.type === "github") {
    await attempt(async () => {
      const { tree, roots } = await fetchBranch(source, fetch);
      contents.trees.push(tree);
      contents.roots = roots;
    });
  } else {
    const url = isRemoteAddress(source.url) ? source.url : localPath(source.url, options);
    await attempt(async () => contents.trees.push(await fetch({ url, ref: source.ref })));
  }
  const revisions = contents.trees.map(({ origin }) => origin.revision?.value);
  return { ...contents, revision: revisions.length > 1 ? sha256(revisions.join()) : revisions[0] };
}

/**
 * Fetches a GitHub source. A page's address does not say where a branch such as `fix/typo` ends, so while there is no
 * such ref, the first folder of the only root is taken as more of its name.
 */
async function fetchBranch(
  { repository, ref, roots }: { repository: string; ref?: string; roots: string[] },
  fetch: (remote: Remote) => Promise<Tree>,
): Promise<{ tree: Tree; roots: string[] }> {
  try {
    return { tree: await fetch(githubRemote(repository, ref)), roots };
  } catch (error) {
    const [first = "", ...rest] = roots.length === 1 ? (roots[0] ?? "").split("/") : [];
    if (!(error instanceof NoSuchRef) || !ref || !/^\w[\w.@+-]*$/.test(first)) throw error;
    return fetchBranch({ repository, ref: `${ref}/${first}`, roots: rest.length > 0 ? [rest.join("/")] : [] }, fetch);
  }
}

/** Whether a Git address is remote. As in Git, it is when a colon comes before the first slash. */
export function isRemoteAddress(address: string): boolean {
  return /^[^/]*:/.test(address);
}

/** A path in a source is absolute, under `~`, or relative to the catalog. */
function localPath(path: string, { root, env }: CapabilityOptions): string {
  return resolve(
    root,
    path.replace(/^~(?=\/|$)/, () => env.HOME ?? "~"),
  );
}

async function pageAt(url: string, { network, env }: CapabilityOptions): Promise<string> {
  const { fetchPublic, textOf } = await import("@librarian/net/fetch");
  const page = await fetchPublic(url, { network, environment: env });
  if (page.status !== 200) throw new UserError(`The page answered with HTTP ${page.status}. Check \`url\`.`);
  return textOf(page);
}
