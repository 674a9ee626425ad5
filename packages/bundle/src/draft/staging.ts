import { UserError } from "@librarian/base/errors";
import { sameBytes } from "@librarian/base/files";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { locateConcept } from "../paths.ts";
import type { CombinedNotes } from "../team/combined-notes.ts";
import { isRepoPath } from "../team/repo-paths.ts";
import type { Concept } from "../types.ts";
import type { Overlay } from "./overlay.ts";

/** The files of a draft, as they were read and as they are now. It records edits; `Draft` decides which are allowed. */
export class Staging {
  /** Every path that the author has been shown anything of. */
  readonly seen = new Set<string>();
  /** What the author should be told along with the result, such as that a review does not count yet. */
  readonly warnings = new Set<string>();
  readonly overlay: Overlay = new Map();
  /** Each file as the author first read it, which is what the change will be checked against. */
  readonly originals = new Map<string, Concept | null>();
  /** The line for `log.md` of each edited file. A file in which only links were updated has none. */
  readonly summaries = new Map<string, string>();
  /** The files in which `Draft.close` sets `generated`. */
  readonly toStamp = new Set<string>();

  constructor(
    readonly kb: KnowledgeBase,
    private readonly reads?: CombinedNotes,
  ) {}

  /** A concept as the draft has it, or null. */
  peek(input: string): Concept | null {
    if (this.reads && isRepoPath(input)) return this.reads.read(input);
    const path = locateConcept(this.kb.root, input);
    const drafted = this.overlay.has(path) ? this.overlay.get(path) : this.originals.get(path);
    return drafted === undefined ? this.kb.read(path) : drafted;
  }

  existing(input: string): Concept {
    const concept = this.peek(input);
    if (!concept) throw new UserError(`There is no concept ${input}. Search for it, or create it.`, "not-found");
    return concept;
  }

  get written(): Concept[] {
    const concepts = [...this.overlay.values()].filter((concept) => concept !== null);
    return concepts.filter(({ path, bytes }) => !sameBytes(bytes, this.originals.get(path)?.bytes ?? null));
  }

  get deleted(): string[] {
    return [...this.overlay].flatMap(([path, concept]) => (concept === null && this.originals.get(path) ? [path] : []));
  }

  addSummary(path: string, summary: string): void {
    const earlier = this.summaries.get(path);
    this.summaries.set(path, earlier && earlier !== summary ? `${earlier}; ${summary}` : summary);
  }

  stage(path: string, old: Concept | null, concept: Concept | null): void {
    if (!this.originals.has(path)) this.originals.set(path, old);
    this.overlay.set(path, concept);
    this.seen.add(path);
  }
}
