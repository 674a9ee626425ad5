import type { GraphLink } from "@librarian/bundle";
import { IMAGE, isAttachment } from "../../../src/routes/reading/attachment-kinds.ts";
import { withQuery } from "../kit/api.ts";
import { pathHref, unescapeUrl } from "../kit/router.ts";
import { offerFile, showImage } from "./attachments.ts";
import { anchorOf } from "./parse.ts";

/** Where a text stands, which decides where its links lead. */
export interface Place {
  /** The bundle path of the text. Relative links start from it. */
  from?: string;
  /** Its links as the index resolved them. With them, wiki links lead to their concepts and broken ones show. */
  links?: Pick<GraphLink, "kind" | "target" | "to">[];
  /** For a text from outside the bundle: the app's address for a path, or undefined for no link. */
  hrefOf?: (path: string) => string | undefined;
  /** For a text that is shown within another: the `path#anchor` of each around it, and how many embeds it may show. */
  embedded?: { around: string[]; allowance: number };
}

const RESERVED = /(?:^|\/)(?:index|log)(?:\.md)?$/;

/** Points a sanitised text's links into the app, or safely out of it. A link to a note gets its path as `data-note`. */
export function resolveLinks(root: ParentNode, place: Place): void {
  for (const link of root.querySelectorAll("a")) {
    const href = link.getAttribute("href") ?? "";
    link.removeAttribute("href");
    if (link.dataset.wiki) resolveWiki(link, link.dataset.wiki, place);
    else if (link.matches(".inline-tag")) link.href = withQuery("/search", { tag: link.textContent.slice(1) });
    else if (/^(?:https?:|mailto:|\/\/)/i.test(href)) {
      Object.assign(link, { href, target: "_blank", rel: "noopener noreferrer nofollow" });
      if (link.matches(".image")) link.title = `A remote image is not loaded: ${href}`;
    } else if (href.startsWith("#")) link.href = href;
    else if (href && !/^[a-z][a-z0-9+.-]*:/i.test(href)) resolvePath(link, href, place);
  }
}

/** The bundle path that `target` means in the file `from`. */
function resolveFrom(target: string, from = "/"): string {
  const names = target.startsWith("/") ? [] : from.split("/").slice(1, -1);
  for (const name of target.split("/")) {
    if (name === "..") names.pop();
    else if (name && name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

function resolvePath(link: HTMLAnchorElement, href: string, { from, links, hrefOf }: Place): void {
  const [target = "", heading] = href.split(/#(.*)/s).map(unescapeUrl);
  const path = resolveFrom(target, from);
  const known = links?.find((other) => other.kind === "markdown" && other.target === path);
  if (hrefOf) {
    const address = hrefOf(path);
    if (address) link.href = address + hashOf(heading);
  } else if (isAttachment(path) && !known?.to) resolveAttachment(link, target, from);
  else if (known?.to === null) markBroken(link, path);
  else if (known?.to) {
    if (link.matches(".image")) link.className = "embed";
    pointAtNote(link, known.to, heading);
  } else if (/\/log\.md$/i.test(path) && path.length === 7) link.href = "/log";
  else if (/\.md$|^[^.]*$/i.test(path)) {
    link.href = pathHref(path.replace(/\/index\.md$/i, "")) + hashOf(heading);
  } else link.title = `${path} is not a concept`;
}

function resolveWiki(link: HTMLAnchorElement, written: string, { from, links, hrefOf }: Place): void {
  const [name = "", heading] = written.split(/#(.*)/s).map((part) => part.trim());
  const target = /^\.\.?\//.test(name) ? resolveFrom(name, from) : name;
  const known = links?.find((other) => other.kind === "wiki" && other.target === target);
  if (!name) {
    link.href = hashOf(heading);
    if (from && links) link.dataset.note = from;
  } else if (known?.to) pointAtNote(link, known.to, heading);
  else if (isAttachment(name) && !hrefOf) resolveAttachment(link, name, from);
  else if (known) markBroken(link, name);
  else if (RESERVED.test(name))
    link.href = pathHref(resolveFrom(target.replace(/(?:\.md)?$/, ".md"))) + hashOf(heading);
  else link.href = withQuery("/search", { q: name });
}

function resolveAttachment(link: HTMLAnchorElement, target: string, from?: string): void {
  const isPicture = link.matches(".image, .embed") && IMAGE.test(target);
  link.className = isPicture ? "image" : "attachment";
  (isPicture ? showImage : offerFile)(link, target, from).catch(() => {
    markBroken(link, target);
    if (isPicture) link.textContent = `${target} is missing`;
  });
}

function pointAtNote(link: HTMLAnchorElement, path: string, heading?: string): void {
  link.href = pathHref(path) + hashOf(heading);
  link.dataset.note = path;
}

/** Of `Chapter#Section`, the last heading counts. */
function hashOf(heading?: string): string {
  return heading ? `#${anchorOf(heading.slice(heading.lastIndexOf("#") + 1) || heading)}` : "";
}

function markBroken(link: HTMLAnchorElement, target: string): void {
  link.classList.add("broken");
  link.title = `Broken link: ${target} does not exist`;
}
