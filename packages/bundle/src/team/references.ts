import { blankCodeAndComments, linkedPath, outline, resourcesOf, withoutPosition } from "@librarian/okf";
import { linkName, linksIn, linkTarget, resolveLink } from "../links.ts";
import type { Concept } from "../types.ts";
import { fileInCheckout } from "./checkout-file.ts";
import { fromRepoPath, isRepoPath } from "./repo-paths.ts";

/** A link or a source that a teammate could not follow. */
export interface DeadReference {
  kind: "link" | "source";
  target: string;
  /** Where it stands in the concept's text. */
  offset: number;
}

/** A `repo:` or `file:` target: inline, in a link's definition, between angle brackets or in an HTML attribute. */
const SCHEME_LINK = /(?<=\]\(|\]:[ \t]{0,8}|<|(?:href|src)=")(?:repo:|file:\/)[^\s()<>"]+/gi;
/** A source on one person's disk. */
const LOCAL_FILE = /^(?:file:|~\/|\$HOME\/|[a-z]:[\\/])/i;

/** Finds the links and sources of a checkout's files that lead to nothing in that checkout. */
export class References {
  private readonly concepts: Set<string>;
  private readonly byName: Map<string, string[]>;

  /** `paths` are the notes and docs, and `aliased` gives those of them that have a name as an alias. */
  constructor(
    private readonly root: string,
    paths: string[],
    private readonly aliased: (name: string) => string[],
  ) {
    this.concepts = new Set(paths);
    this.byName = Map.groupBy(paths, linkName);
  }

  deadIn(concept: Concept): DeadReference[] {
    const { path: from, text, bodyStart } = concept;
    const { prose } = outline(text, bodyStart);
    const links = linksIn(text, bodyStart, prose).filter((link) => {
      const path = linkedPath(link.target.replace(/\?.*/s, ""), from);
      if (link.kind !== "wiki" && this.exists(path)) return false;
      const wanted = linkTarget(link, from);
      const namesakes = this.byName.get(linkName(link.target)) ?? [];
      if (wanted && resolveLink(wanted, from, namesakes, this.aliased(link.target))) return false;
      if (link.kind === "markdown") return true;
      // A source may be a scope in words, and a wiki link an attachment.
      if (link.kind === "wiki") return wanted?.optional === false;
      return /^(?:\.\.)?\/|\.md$/i.test(link.target) && !this.exists(linkedPath(link.target, "/"));
    });
    const schemeLinks = prose.flatMap(([start, end]) =>
      [...blankCodeAndComments(text.slice(start, end)).matchAll(SCHEME_LINK)].map((match) => ({
        target: match[0],
        start: start + match.index,
      })),
    );
    const deadSchemeLinks = schemeLinks.filter(
      ({ target }) => !isRepoPath(target) || !this.exists(fromRepoPath(withoutPosition(target))),
    );
    const localFiles = resourcesOf(concept.frontmatter).filter((resource) => LOCAL_FILE.test(resource));
    return [
      ...links.map(({ kind, target, start }) => dead(kind === "field" ? "source" : "link", target, start)),
      ...deadSchemeLinks.map(({ target, start }) => dead("link", target, start)),
      ...localFiles.map((resource) => dead("source", resource, text.indexOf(resource))),
    ];
  }

  /** The `repo:` sources whose file is not there. */
  missingSources({ frontmatter }: Concept): string[] {
    const sources = resourcesOf(frontmatter).filter(isRepoPath);
    return sources.filter((resource) => !this.exists(fromRepoPath(withoutPosition(resource))));
  }

  private exists(path: string): boolean {
    return this.concepts.has(path) || fileInCheckout(this.root, path) !== undefined;
  }
}

function dead(kind: DeadReference["kind"], target: string, offset: number): DeadReference {
  return { kind, target, offset: Math.max(offset, 0) };
}
