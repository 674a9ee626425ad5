import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { UserError } from "@librarian/base/errors";
import { usableSlug } from "../catalog/id.ts";
import type { Environment } from "../options.ts";
import { installedFolders } from "./folder.ts";
import { repositoryName } from "./git.ts";
import { isRemoteAddress } from "./open.ts";
import { type SourceDefinition, withoutCredentials } from "./source.ts";

const GITHUB =
  /^(?:(?:https:\/\/)?(?:www\.)?github\.com\/)?([\w-]+)\/([\w.-]+?)(?:\.git)?(?:\/tree\/([^/]+)(?:\/(.+?))?)?\/?$/;

/** The source that an address means: a folder or repository on disk, `owner/name`, a GitHub page or a Git URL. */
export function sourceAt(address: string, cwd: string): SourceDefinition {
  const path = resolve(cwd, address);
  if (existsSync(path)) {
    const isRepository =
      existsSync(join(path, ".git")) || ["HEAD", "objects"].every((name) => existsSync(join(path, name)));
    if (isRepository) return { id: usableSlug(repositoryName(path)), type: "git", url: path };
    return { id: usableSlug(basename(path)), type: "folder", paths: [path] };
  }
  const [, owner, name, ref, root] = GITHUB.exec(address) ?? [];
  if (owner && name) {
    const id = usableSlug(`${owner}-${name}`);
    return { id, type: "github", repository: `${owner}/${name}`, ref, roots: root ? [root] : undefined };
  }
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

/** One source for the skill folders of all the user's MCP clients. */
export async function installedSource(home: string, env: Environment): Promise<SourceDefinition> {
  if ((await installedFolders(home, env)).length === 0)
    throw new UserError("No MCP client here has a skill folder. Give the folder's path instead.");
  // Librarian's own routing skill would only send an agent back to Librarian.
  return { id: "installed", type: "folder", installed: true, update: "auto", exclude: ["librarian"] };
}
