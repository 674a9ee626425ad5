import { readFileSync, realpathSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { localDay } from "@librarian/base/day";
import { readText, withEol } from "@librarian/base/encoding";
import { signatureOf } from "@librarian/base/files";
import { sha256 } from "@librarian/base/hash";
import { forIndex } from "@librarian/base/model-text";
import { isCredentialFile } from "@librarian/base/secrets/credential-files";
import { oneLine } from "@librarian/base/text";
import { type Fields, findHeading, instant, linkedPath, listOf, outline, withoutPosition } from "@librarian/okf";
import { loadConcept, toConcept } from "./concept.ts";
import { locateConcept } from "./paths.ts";
import { isInScope } from "./project.ts";
import { fileInCheckout } from "./team/checkout-file.ts";
import { fromRepoPath, isRepoPath } from "./team/repo-paths.ts";
import type { Checkout, Concept, Entry } from "./types.ts";

/** The key of a `sources` entry that records what its source held when the entry was written. */
export const HASH_KEY = "content_hash";
/** A local file beyond this size is not followed. */
const MAX_FILE_BYTES = 256 * 1024 * 1024;

/** A resource that ends in a URL's text fragment, `#:~:text=…`, rests on that text alone. */
const TEXT_FRAGMENT = ":~:text=";

/** The end of a resource that rests on this text. */
export function quoteFragment(quote: string): string {
  return `#${TEXT_FRAGMENT}${encodeURIComponent(oneLine(quote).toWellFormed())}`;
}

export interface Citation {
  resource: string;
  hash: string;
  /** The repository that a `repo:` resource is in. */
  project?: string;
}

/** The `sources` entries of a concept that record a hash. */
export function citationsOf(frontmatter: Fields): Citation[] {
  return listOf(frontmatter.sources).flatMap((entry) => {
    const { resource, [HASH_KEY]: hash, project = frontmatter.project } = (entry ?? {}) as Fields;
    if (typeof resource !== "string" || typeof hash !== "string") return [];
    return [{ resource, hash, ...(isRepoPath(resource) && typeof project === "string" && { project }) }];
  });
}

/**
 * The hash of a concept's body, or of one heading's section. Frontmatter and line ends are left out, so that a new
 * tag or a checkout on another system makes nothing stale. Undefined when the heading or quoted text is gone.
 */
export function hashOfPart({ text, bodyStart }: Concept, heading?: string): string | undefined {
  try {
    if (heading?.startsWith(TEXT_FRAGMENT)) return hashOfQuote(text.slice(bodyStart), heading);
    const part = heading ? findHeading(outline(text, bodyStart).headings, heading) : undefined;
    return shortHash(withEol(text.slice(part?.contentStart ?? bodyStart, part?.end)).trim());
  } catch {
    return undefined;
  }
}

/** The concept paths that a resource may mean, likeliest first, and its heading. */
export function conceptResource(resource: string, from: string): { paths: string[]; heading?: string } | undefined {
  const [, path, heading] = /^(?![a-z][a-z0-9+.-]*:)(.+?\.md)(?:#(.+))?$/is.exec(resource) ?? [];
  return path ? { paths: [...new Set([linkedPath(path, from), linkedPath(path, "/")])], heading } : undefined;
}

/** Hashes what `sources` entries name. A source is read again only when its file has changed. */
export class Sources {
  private readonly cached = new Map<string, { signature: string; hash: string | undefined }>();

  /**
   * `checkout` is where `repo:` sources are looked for, unless a call names another. With `isTeams`, it is `root`: the
   * notes come from other people, so nothing outside it is looked at.
   */
  constructor(
    private readonly root: string,
    private readonly checkout?: Checkout,
    private readonly isTeams = false,
  ) {}

  /**
   * The hash of a concept (`/a.md`), a heading (`/a.md#Setup`), a file of `checkout` (`repo:/Makefile`) or any local
   * file (`file:///etc/x`), if it is there. A file that holds credentials has none.
   */
  hash(resource: string, from = "/", checkout = this.checkout): string | undefined {
    if (isRepoPath(resource)) return checkout && this.hashInCheckout(resource, checkout);
    if (resource.startsWith("file:")) {
      if (this.isTeams || namesCredentials(resource)) return undefined;
      const hash = (file: string): string | undefined => hashOfFile(file, new URL(resource).hash.slice(1));
      return this.cachedHash(resource, () => fileURLToPath(resource), hash);
    }
    const { paths = [], heading } = conceptResource(resource, from) ?? {};
    for (const path of paths) {
      const hash = this.cachedHash(
        `${path}#${heading ?? ""}`,
        () => this.root + locateConcept(this.root, path),
        (file) => {
          const concept = loadConcept(this.root, file.slice(this.root.length));
          return concept ? hashOfPart(concept, heading) : undefined;
        },
      );
      if (hash) return hash;
    }
    return undefined;
  }

  /** Why a citation no longer holds. Undefined when it does, or when that cannot be told from here. */
  staleReason(citation: Citation, from: string, checkout = this.checkout): string | undefined {
    const { resource, hash } = citation;
    if (!this.canFollow(citation, checkout)) return undefined;
    const current = this.hash(resource, from, checkout);
    if (current === hash) return undefined;
    const [source, quote] = resource.split(`#${TEXT_FRAGMENT}`);
    if (quote) return `the quoted text is gone from its source ${source}`;
    return `its source ${resource} ${current ? "has changed" : "is gone"}`;
  }

  /** Why a concept may be out of date: it is past `stale_after`, or one of its citations no longer holds. */
  staleReasons(
    { path, staleAfter }: Pick<Entry, "path" | "staleAfter">,
    citations: Citation[],
    now: Date,
    checkout?: Checkout,
  ): string[] {
    const expired = staleAfter && staleAfter <= instant(now) ? [`it expired on ${localDay(staleAfter)}`] : [];
    return [...expired, ...citations.flatMap((citation) => this.staleReason(citation, path, checkout) ?? [])];
  }

  private canFollow({ resource, project }: Citation, checkout: Checkout | undefined): boolean {
    if (resource.startsWith("file:")) return !this.isTeams && !namesCredentials(resource);
    if (!isRepoPath(resource)) return true;
    if (!checkout || isCredentialFile(fromRepoPath(withoutPosition(resource)))) return false;
    return this.isTeams || (Boolean(project) && isInScope({ project }, checkout.project));
  }

  /** A Markdown file counts as a concept does. Line numbers stand for the whole file, since lines move. */
  private hashInCheckout(resource: string, { root }: Checkout): string | undefined {
    const path = fromRepoPath(withoutPosition(resource));
    const file = fileInCheckout(root, path);
    if (!file) return undefined;
    const fragment = /#(?!L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?$)(.+)/s.exec(resource)?.[1] ?? "";
    const hash = (): string | undefined =>
      /\.md$/i.test(path) ? hashOfPart(toConcept(path, readFileSync(file)), fragment) : hashOfFile(file, fragment);
    return this.cachedHash(root + resource, () => file, hash);
  }

  private cachedHash(key: string, find: () => string, hash: (file: string) => string | undefined): string | undefined {
    try {
      const file = find();
      const stat = statSync(file);
      if (!stat.isFile() || stat.size > MAX_FILE_BYTES) return undefined;
      const signature = signatureOf(stat);
      // A file that has only just changed could change again with the same signature, so its hash is not cached.
      const isCacheable = Date.now() - stat.ctimeMs > 50;
      const cached = this.cached.get(key);
      if (cached?.signature === signature) return cached.hash;
      const computed = hash(file);
      if (isCacheable) this.cached.set(key, { signature, hash: computed });
      return computed;
    } catch {
      return undefined;
    }
  }
}

/** Whether a resource is a local file that holds credentials, or a link to one. */
function namesCredentials(resource: string): boolean {
  if (!resource.startsWith("file:")) return false;
  try {
    const file = fileURLToPath(resource);
    return isCredentialFile(file) || isCredentialFile(realpathSync(file));
  } catch {
    return false;
  }
}

/** Spacing is ignored. Secrets are masked first, or else a quote could test a guess at one. */
function hashOfQuote(text: string, fragment: string): string | undefined {
  const quote = oneLine(decodeURIComponent(fragment.slice(TEXT_FRAGMENT.length)));
  const isThere = oneLine(text).includes(quote) && oneLine(forIndex(text)).includes(quote);
  return isThere ? shortHash(quote) : undefined;
}

function hashOfFile(file: string, fragment: string): string | undefined {
  const bytes = readFileSync(file);
  if (fragment.startsWith(TEXT_FRAGMENT)) return hashOfQuote(readText(bytes), fragment);
  return shortHash(bytes.length > 4 * 1024 * 1024 || bytes.includes(0) ? bytes : withEol(readText(bytes)));
}

function shortHash(content: Uint8Array | string): string {
  return `sha256:${sha256(content).slice(0, 16)}`;
}
