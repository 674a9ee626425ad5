import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { UserError } from "@librarian/base/errors";
import { usableSlug } from "../catalog/id.ts";
import type { Environment } from "../options.ts";
import { COMPONENTS } from "./candidates.ts";
import { installedFolders } from "./fetching/folder.ts";
import { repositoryName } from "./fetching/git.ts";
import { isRemoteAddress } from "./fetching/open.ts";
import { type SourceDefinition, withoutCredentials } from "./source.ts";

const GITHUB = /^(?:(?:https?:\/\/)?(?:www\.)?github\.com\/)?([\w-]+)\/([\w.-]+?)(?:\.git)?(?:\/(.*))?$/i;
const RAW_GITHUB = /^https:\/\/raw\.githubusercontent\.com\/([^/]+\/[^/]+)\//i;
/** What follows `owner/name` in the address of a folder's or a file's page. */
const PAGE = /^(tree|blob|raw)\/(?:refs\/(?:heads|tags)\/)?([^/]+)\/?(.*)$/;

/** The source that an address means: a folder or repository on disk, `owner/name`, a GitHub page or a Git URL. */
export function sourceAt(address: string, cwd: string): SourceDefinition {
  const path = resolve(cwd, address);
  if (existsSync(path)) {
    const isRepository =
      existsSync(join(path, ".git")) || ["HEAD", "objects"].every((name) => existsSync(join(path, name)));
    if (isRepository) return { id: usableSlug(repositoryName(path)), type: "git", url: path };
    return { id: usableSlug(basename(path)), type: "folder", paths: [path] };
  }
  const github = githubSource(address);
  if (github) return github;
  if (!isRemoteAddress(address)) {
    throw new UserError(`There is nothing at ${path}. Give a folder, owner/name or a Git URL.`, "not-found");
  }
  if (URL.parse(address)?.password) {
    throw new UserError(
      `The URL holds a password. Give ${withoutCredentials(address)}, and the password to Git's credential helper.`,
    );
  }
  return { id: usableSlug(repositoryName(address)), type: "git", url: address };
}

/** A branch with a slash cannot be told from a folder here. Its tail becomes the root's start, and a sync settles it. */
function githubSource(address: string): SourceDefinition | undefined {
  const plain = address
    .replace(/[?#].*/s, "")
    .replace(/\/+$/, "")
    .replace(RAW_GITHUB, "github.com/$1/raw/");
  const [, owner, name, escaped = ""] = GITHUB.exec(plain) ?? [];
  if (!owner || !name) return undefined;
  const rest = unescapeUrl(escaped);
  const [, kind, ref, path = rest] = PAGE.exec(rest) ?? [];
  if (rest && !kind && /^[^/]*(\/\/.*)?github\.com\//i.test(plain)) {
    throw new UserError(
      `That page is not a folder or a file of ${owner}/${name}. Give one, or ${owner}/${name} alone.`,
    );
  }
  const isFile = kind ? kind !== "tree" : COMPONENTS.includes(basename(path));
  const root = isFile ? dirname(path).replace(/^\.$/, "") : path;
  const id = usableSlug(`${owner}-${name}`);
  return { id, type: "github", repository: `${owner}/${name}`, ref, roots: root ? [root] : undefined };
}

/** One source for the skill folders of all the user's MCP clients. */
export async function installedSource(home: string, env: Environment): Promise<SourceDefinition> {
  if ((await installedFolders(home, env)).length === 0)
    throw new UserError("No MCP client here has a skill folder. Give the folder's path instead.");
  // Librarian's own routing skill would only send an agent back to Librarian.
  return { id: "installed", type: "folder", installed: true, update: "auto", exclude: ["librarian"] };
}
