import { editBytes, encode } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { sameBytes } from "@librarian/base/files";
import {
  appendText,
  type Fields,
  patchFrontmatter,
  printConcept,
  replaceBody,
  replaceSection,
  replaceText,
} from "@librarian/okf";
import { checkAttribution, stampGenerated, stampSources, withoutAttribution } from "../changes/stamp.ts";
import { checkSize, toConcept } from "../concept.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isInbox, isPlaybookOrBook, isReserved, locateConcept, statOf } from "../paths.ts";
import { conceptResource, hashOfPart } from "../sources.ts";
import type { Change, Concept, ConceptHit, SearchQuery } from "../types.ts";
import { planMove } from "./move.ts";
import { type Lint, lintOverlay, listOverlay, type Overlay, searchOverlay } from "./overlay.ts";

export interface DraftOptions {
  /**
   * `read`: no writes. `write`: a worker's. `proposal`: a worker's, but a person will review it, so it may also
   * change other shelves' concepts. `caller`: an exact correction, which may also touch an inbox note.
   */
  access: "read" | "write" | "proposal" | "caller";
  /** The inbox notes that this run has claimed, and so may delete. */
  notes?: string[];
}

/** The parts of a patch, applied in this order. */
export interface Patch {
  /** Merged; null removes a key. */
  frontmatter?: Fields;
  body?: string;
  section?: { heading: string; content: string };
  text?: { old: string; new: string };
  append?: string;
}

/** A change being built, which its author sees laid over the live bundle. No live byte changes. */
export class Draft {
  /** Every path that its author has been shown anything of. */
  readonly seen = new Set<string>();
  private readonly overlay: Overlay = new Map();
  /** Each file as its author first read it, which is what the change will be checked against. */
  private readonly bases = new Map<string, Concept | null>();
  private readonly reading = new Map<string, "part" | "whole">();
  /** Files whose meaning changed, and why. The others only had links moved. */
  private readonly summaries = new Map<string, string>();
  private readonly movedFrom = new Map<string, string>();
  private readonly rewritten = new Set<string>();

  constructor(
    readonly kb: KnowledgeBase,
    private readonly options: DraftOptions,
  ) {}

  /** A concept as the draft has it, or null. This does not count as its author having read it. */
  peek(input: string): Concept | null {
    const path = locateConcept(this.kb.root, input);
    const drafted = this.overlay.has(path) ? this.overlay.get(path) : this.bases.get(path);
    return drafted === undefined ? this.kb.read(path) : drafted;
  }

  /** Notes that the author has been shown some or all of a concept. Nothing is overwritten unread. */
  markRead(concept: Concept, extent: "part" | "whole"): void {
    this.seen.add(concept.path);
    if (!this.bases.has(concept.path)) this.bases.set(concept.path, concept);
    if (this.reading.get(concept.path) !== "whole") this.reading.set(concept.path, extent);
  }

  async search(query: SearchQuery): Promise<ConceptHit[]> {
    const hits = await searchOverlay(this.kb, this.overlay, query);
    for (const { path } of hits) this.seen.add(path);
    return hits;
  }

  list(folder = "/"): Promise<string[]> {
    return listOverlay(this.kb, this.overlay, folder);
  }

  lint(): Promise<Lint> {
    return lintOverlay(this.kb, this.overlay);
  }

  /** The concepts that the draft has created or changed. */
  get written(): Concept[] {
    const concepts = [...this.overlay.values()].filter((concept) => concept !== null);
    return concepts.filter(({ path, bytes }) => !sameBytes(bytes, this.bases.get(path)?.bytes ?? null));
  }

  /** The paths that the draft deletes. */
  get deleted(): string[] {
    return [...this.overlay].flatMap(([path, concept]) => (concept === null && this.bases.get(path) ? [path] : []));
  }

  /** Creates a concept, or rewrites one that has been read. Frontmatter that is not named stays. */
  write(input: string, frontmatter: Fields, body: string, summary: string): string {
    const path = locateConcept(this.kb.root, input);
    if (this.peek(path)) return this.patch(path, { frontmatter, body }, summary);
    if (!/\.md$/i.test(input)) throw new UserError(`A concept's path ends in .md. Use ${path}.`);
    if (isReserved(path.toLowerCase()))
      throw new UserError(`${path} is too like index.md or log.md. Choose another name.`);
    const fields = Object.entries(withoutAttribution(frontmatter)).filter(([, value]) => value !== null);
    this.put(path, null, encode(printConcept(Object.fromEntries(fields), body)), summary);
    return path;
  }

  patch(input: string, { frontmatter, body, section, text, append }: Patch, summary: string): string {
    const old = this.existing(input);
    if (body !== undefined) this.checkRead(old, "whole");
    else if (frontmatter || section) this.checkRead(old, "part");
    const bytes = editBytes(old.bytes, (original) => {
      let edited = frontmatter ? patchFrontmatter(original, withoutAttribution(frontmatter)) : original;
      if (body !== undefined) edited = replaceBody(edited, body);
      if (section) edited = replaceSection(edited, section.heading, section.content);
      if (text) edited = replaceText(edited, text.old, text.new);
      return append === undefined ? edited : appendText(edited, append);
    });
    this.put(old.path, old, bytes, summary);
    return old.path;
  }

  delete(input: string, summary: string): string {
    const old = this.existing(input);
    this.checkAccess(old, this.options.notes?.includes(old.path));
    this.checkRead(old, "whole");
    this.overlay.set(old.path, null);
    if (!isInbox(old.path)) this.summaries.set(old.path, summary);
    return old.path;
  }

  /** Renames a concept and rewrites the links to it. Returns its new path, then the paths of those that link to it. */
  async move(input: string, destination: string, summary: string): Promise<string[]> {
    const old = this.existing(input);
    const to = locateConcept(this.kb.root, destination);
    if (this.peek(to)) throw new UserError(`${to} exists. Choose another path, or merge the two with patch_concept.`);
    const edits = await planMove({ kb: this.kb, overlay: this.overlay, peek: (path) => this.peek(path) }, old, to);
    for (const { concept } of edits) this.checkAccess(concept);
    this.checkAccess({ path: to, types: old.types });
    for (const { concept, bytes } of edits) {
      if (concept === old) this.stage(to, null, toConcept(to, bytes));
      this.stage(concept.path, concept, concept === old ? null : toConcept(concept.path, bytes));
    }
    const reading = this.reading.get(old.path);
    if (reading) this.reading.set(to, reading);
    if (this.rewritten.delete(old.path)) this.rewritten.add(to);
    this.movedFrom.set(to, this.movedFrom.get(old.path) ?? old.path);
    this.summaries.delete(old.path);
    this.summaries.set(to, `${summary} (moved from \`${old.path}\`)`);
    return [to, ...edits.slice(1).map(({ concept }) => concept.path)];
  }

  /** The finished change. `generated` and source hashes are stamped now, so that what is reviewed is what lands. */
  async close(actor: string, summary: string): Promise<Change> {
    // A worker may cite a local file only where a caller has: a hash would otherwise tell it about any file.
    const cited = new Set(await this.kb.withIndex((index) => index.citations().map(({ resource }) => resource)));
    const hashOf = (resource: string, from: string): string | undefined => {
      if (resource.startsWith("file:")) return cited.has(resource) ? this.kb.sources.hash(resource) : undefined;
      const { paths = [], heading } = conceptResource(resource, from) ?? {};
      if (paths.some((path) => path === from || isInbox(path))) return undefined;
      const drafted = paths.map((path) => this.overlay.get(path)).find((concept) => concept !== undefined);
      if (drafted === undefined) return this.kb.sources.hash(resource, from);
      return drafted ? hashOfPart(drafted, heading) : undefined;
    };
    const edits = [...this.overlay].flatMap(([path, concept]) => {
      const before = this.bases.get(path)?.bytes ?? null;
      let after = concept?.bytes ?? null;
      if (sameBytes(before, after)) return [];
      if (after && this.rewritten.has(path)) {
        const stamp = (text: string): string => stampSources(text, (resource) => hashOf(resource, path));
        after = editBytes(after, (text) => stampGenerated(stamp(text), actor, this.kb.now()));
      }
      return [{ path, before, after, summary: this.summaries.get(path), movedFrom: this.movedFrom.get(path) }];
    });
    return { actor, summary, edits };
  }

  private existing(input: string): Concept {
    const concept = this.peek(input);
    if (!concept) throw new UserError(`There is no concept ${input}. Search for it, or create it.`, "not-found");
    return concept;
  }

  private put(path: string, old: Concept | null, bytes: Uint8Array, summary: string): void {
    checkSize(path, bytes.length);
    const concept = toConcept(path, bytes);
    if (old) this.checkAccess(old);
    this.checkAccess(concept);
    checkAttribution(old?.frontmatter ?? {}, concept.frontmatter);
    const [error] = concept.problems.filter(({ severity }) => severity === "error");
    if (error && !old?.problems.some(({ severity }) => severity === "error")) throw new UserError(error.message);
    if (!old && statOf(this.kb.root + path)?.isFile() === false) throw new UserError(`${path} is not a file.`);
    if (old && sameBytes(old.bytes, bytes)) return;
    // What cannot be stamped is refused now, while its author can still do something about it.
    stampGenerated(concept.text, "librarian", this.kb.now());
    this.stage(path, old, concept);
    if (!old) this.reading.set(path, "whole");
    this.rewritten.add(path);
    const earlier = this.summaries.get(path);
    this.summaries.set(path, earlier && earlier !== summary ? `${earlier}; ${summary}` : summary);
  }

  private stage(path: string, old: Concept | null, concept: Concept | null): void {
    if (!this.bases.has(path)) this.bases.set(path, old);
    this.overlay.set(path, concept);
    this.seen.add(path);
  }

  private checkAccess({ path, types }: Pick<Concept, "path" | "types">, claimed = false): void {
    const { access } = this.options;
    if (access === "read") throw new UserError("This run is read-only. Answer from what you can read.");
    if (isInbox(path) && !claimed && access !== "caller") {
      throw new UserError(`${path} is in the inbox, which holds callers' own words. Write concepts in another folder.`);
    }
    if (isPlaybookOrBook(types) && access !== "proposal") {
      throw new UserError(`${path} is of type ${types[0]}, which the librarian_* tools keep. Link to it instead.`);
    }
  }

  private checkRead({ path }: Concept, needed: "part" | "whole"): void {
    const reading = this.reading.get(path);
    if (reading === "whole" || reading === needed) return;
    const what = reading ? "you have read only part of it" : "you have not read it";
    throw new UserError(`${path} exists and ${what}. Read it with read_concept, then make your edit.`, "conflict");
  }
}
