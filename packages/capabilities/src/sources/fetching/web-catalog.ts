import { sha256 } from "@librarian/base/hash";
import type { Link } from "../report.ts";
import type { Source } from "../source.ts";

const REPOSITORY_LINK = /(?<![\w.-])(?:www\.)?github\.com\/([a-z0-9][\w-]*)\/([\w.-]+)/gi;
const SITE_PAGES =
  /^(about|apps|collections|features|login|marketplace|orgs|settings|sponsors|topics|user-attachments)$/i;

/** The GitHub repositories that a page links to, each with whether it may be imported. Nothing else on it is used. */
export function linksOn(
  page: string,
  allowList: string[],
  sources: Source[],
): { links: Link[]; revision: { kind: string; value: string } } {
  const found = new Map<string, string>();
  for (const [, owner = "", name = ""] of page.replaceAll("\\/", "/").matchAll(REPOSITORY_LINK)) {
    const repository = `${owner}/${name.replace(/(\.git)?\.*$/i, "")}`;
    if (!SITE_PAGES.test(owner) && !repository.endsWith("/")) found.set(repository.toLowerCase(), repository);
  }
  const names = [...found.keys()].sort();
  const links = names.map((name): Link => {
    const repository = found.get(name) ?? name;
    const owner = sources.find((source) => githubName(source) === name)?.id;
    if (owner) return { repository, status: "owned", owner };
    const allowed = allowList.find((entry) => entry.toLowerCase() === name);
    return allowed ? { repository: allowed, status: "allowed" } : { repository, status: "not-allowed" };
  });
  for (const repository of allowList) {
    if (!found.has(repository.toLowerCase())) links.push({ repository, status: "unlisted" });
  }
  return { links, revision: { kind: "content-hash", value: `sha256:${sha256(names.join("\n"))}` } };
}

function githubName(source: Source): string | undefined {
  if (source.type === "github") return source.repository.toLowerCase();
  if (source.type !== "git") return undefined;
  return source.url.toLowerCase().match(/[/@]github\.com[/:]([^/]+\/[^/]+?)(\.git)?\/?$/)?.[1];
}
