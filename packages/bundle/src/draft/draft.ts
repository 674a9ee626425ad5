import { editBytes, encode } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { sameBytes } from "@librarian/base/files";
import type { Secret } from "@librarian/base/secrets/find";
import {
  appendText,
  type Fields,
  type Pin,
  patchFrontmatter,
  printConcept,
  replaceBody,
  replaceSection,
  replaceText,
} from "@librarian/okf";
import { checkSize, editConcept, toConcept } from "../concept.ts";
import type { KnowledgeBase } from "../knowledge-base.ts";
import { isInbox, isPlaybookOrBook, locateConcept, locateDestination, statOf } from "../paths.ts";
import type { CombinedNotes } from "../team/combined-notes.ts";
import { type Change, type Concept, type ConceptHit, ConflictError, type Edit, type SearchQuery } from "../types.ts";
import { checkAttribution, stampGenerated, withoutAttribution } from "./attribution.ts";
import { checkComputation } from "./computation.ts";
import { dependentEdits } from "./dependent-edits.ts";
import { Groups } from "./groups.ts";
import { checkLosesNoSecret, editKeepingSecrets, secretOnlyIn } from "./kept-secrets.ts";
import { asMasked } from "./masked-edit.ts";
import { planMove } from "./move.ts";
import { checkCaseClash, checkNewName } from "./new-name.ts";
import { type Lint, lintOverlay, listOverlay, searchOverlay } from "./overlay.ts";
import { createFromEditor, label, saveEditorText, verify } from "./person-edits.ts";
import { pinAfterEdit, waitingPinWarning, withPin } from "./pins.ts";
import { addSourceHashes, sourceHasher } from "./source-hashes.ts";
import { Staging } from "./staging.ts";

export interface DraftOptions {
  /** Lets the author read and search a checkout's notes and docs too, as `repo:/…`. */
  reads?: CombinedNotes;
  /**
   * Who edits. `read`: nobody. `write`: a worker. `caller`: an agent, with an exact correction. `proposal`: a worker
   * whose edits a person will review. `person`: a person. Only the last two may change playbooks, books and
   * computations.
   */
  access: "read" | "write" | "caller" | "proposal" | "person";
  /** The project of the client that the edits are made for, or "" outside any. Another project's pins stop holding. */
  project?: string;
}

/** How much of a concept the draft's author has been shown. */
export type ReadExtent = "part" | "whole";

/** The parts of a patch, applied in this order. */
export interface Patch {
  /** Merged; null removes a key. */
  frontmatter?: Fields;
  body?: string;
  section?: { heading: string; content: string };
  text?: { old: string; new: string };
  append?: string;
}

/**
 * A change being built. Its author reads the live bundle with the draft's edits laid over it. Nothing is written until
 * the result of `close` is committed.
 */
export class Draft {
  /** Every path that its author has been shown anything of. */
  readonly seen: Set<string>;
  /** What the author should be told along with the result, such as that a review does not count yet. */
  readonly warnings: Set<string>;
  private readonly staging: Staging;
  private readonly extentsRead = new Map<string, ReadExtent>();
  private readonly movedFrom = new Map<string, string>();
  private readonly filedInto = new Map<string, string[]>();
  private readonly groups = new Groups();
  private readonly pinsSet = new Map<string, Pin | undefined>();

  constructor(
    readonly kb: KnowledgeBase,
    readonly options: DraftOptions,
  ) {
    this.staging = new Staging(kb, options.reads);
    this.seen = this.staging.seen;
    this.warnings = this.staging.warnings;
  }

  /** Takes over the edits of an earlier draft, with their groups. Those that its author leaves alone keep their bytes. */
  resume(edits: Edit[]): void {
    for (const { path, before, after, summary, movedFrom } of edits) {
      this.staging.stage(path, before && toConcept(path, before), after && toConcept(path, after));
      if (summary) this.staging.summaries.set(path, summary);
      if (movedFrom) this.movedFrom.set(path, movedFrom);
    }
    for (const group of Map.groupBy(edits, ({ group }) => group).values()) {
      this.groups.declare(group.map(({ path }) => path));
    }
  }

  /** A concept as the draft has it, or null. This does not count as its author having read it. */
  peek(input: string): Concept | null {
    return this.staging.peek(input);
  }

  /** Records that the author has been shown some or all of this version of a concept. Later edits start from it. */
  markRead(concept: Concept, extent: ReadExtent): void {
    this.seen.add(concept.path);
    if (!this.staging.originals.has(concept.path)) this.staging.originals.set(concept.path, concept);
    if (this.extentsRead.get(concept.path) !== "whole") this.extentsRead.set(concept.path, extent);
  }

  /** How much of the concept at a located path the author has been shown, or has written. */
  extentRead(path: string): ReadExtent | undefined {
    return this.extentsRead.get(path);
  }

  /** Starts from the version of a concept with this `hash`. Throws `ConflictError` when the file has changed since. */
  readVersion(input: string, hash: string): Concept {
    const concept = this.peek(input);
    if (concept?.hash !== hash) throw new ConflictError([concept?.path ?? input]);
    this.markRead(concept, "whole");
    return concept;
  }

  async search(query: SearchQuery): Promise<ConceptHit[]> {
    const hits = await searchOverlay(this.options.reads ?? this.kb, this.staging.overlay, query);
    for (const { path } of hits) this.seen.add(path);
    return hits;
  }

  /** Why a concept that the author reads may be out of date. */
  staleness(concept: Concept): string[] {
    return (this.options.reads ?? this.kb).staleness(concept);
  }

  list(folder = "/"): Promise<string[]> {
    return listOverlay(this.kb, this.staging.overlay, folder);
  }

  lint(): Promise<Lint> {
    return lintOverlay(this.kb, this.staging.overlay);
  }

  /** The concepts that the draft has created or changed. */
  get written(): Concept[] {
    return this.staging.written;
  }

  /** The paths that the draft deletes. */
  get deleted(): string[] {
    return this.staging.deleted;
  }

  /** Creates a concept, or replaces the body of one that exists. Frontmatter that is not named stays. */
  write(input: string, frontmatter: Fields, body: string, summary: string): string {
    const path = locateConcept(this.kb.root, input);
    if (this.peek(path)) return this.patch(path, { frontmatter, body }, summary);
    checkNewName(this.staging, input, path);
    const fields = Object.entries(withoutAttribution(frontmatter)).filter(([, value]) => value !== null);
    const text = editKeepingSecrets(this.staging, path, "", () => printConcept(Object.fromEntries(fields), body));
    this.checkAndStage(path, null, encode(text), summary);
    return path;
  }

  patch(input: string, { frontmatter, body, section, text, append }: Patch, summary: string): string {
    const old = this.staging.existing(input);
    const apply = (masked: string): string => {
      let edited = frontmatter ? patchFrontmatter(masked, withoutAttribution(frontmatter)) : masked;
      if (body !== undefined) edited = replaceBody(edited, body);
      if (section) edited = replaceSection(edited, section.heading, section.content);
      if (text) edited = replaceText(edited, asMasked(text.old, edited, old.text), text.new);
      return append === undefined ? edited : appendText(edited, append);
    };
    const bytes = editConcept(old, (original) =>
      editKeepingSecrets(this.staging, old.path, original, apply, text?.old),
    );
    this.checkAndStage(old.path, old, bytes, summary);
    return old.path;
  }

  /** Replaces a concept's whole text with what a person saved in an editor. */
  saveEditorText(input: string, text: string, summary: string): void {
    this.checkIsPerson();
    saveEditorText(this.staging, input, text, summary);
  }

  /** Creates a concept from what a person saved in an editor. */
  createFromEditor(input: string, text: string, summary: string): Concept {
    this.checkIsPerson();
    return createFromEditor(this.staging, input, text, summary);
  }

  /** Sets fields with which a person sorts a concept, such as its status. */
  label(input: string, fields: Fields, summary: string): void {
    this.checkIsPerson();
    label(this.staging, input, fields, summary);
  }

  /** Records a person's review. */
  verify(input: string, reviewer: string): void {
    this.checkIsPerson();
    verify(this.staging, input, reviewer);
  }

  /** Sets or removes a concept's pin. By itself this is no edit of its text: its date and its reviews stay. */
  setPin(input: string, pin: Pin | undefined): void {
    const old = this.staging.existing(input);
    this.checkAccess(old);
    if (pin === "person") this.checkIsPerson();
    this.pinsSet.set(old.path, pin);
    if (old.pin === pin) return;
    const bytes = editConcept(old, (text) => withPin(text, pin));
    this.staging.stage(old.path, old, toConcept(old.path, bytes));
    this.staging.addSummary(old.path, pin ? "Pinned" : "Unpinned");
    if (pin === "waiting") this.warnings.add(waitingPinWarning(old.path));
  }

  /** A secret that would be lost with this concept, since no other that the author has read or written holds it. */
  secretOnlyIn(concept: Concept): Secret | undefined {
    return secretOnlyIn(this.staging, concept);
  }

  delete(input: string, summary: string): string {
    const old = this.staging.existing(input);
    this.checkAccess(old);
    if (!this.isReviewed) checkComputation(old, null);
    if (this.options.access !== "person") checkLosesNoSecret(this.staging, old);
    this.staging.stage(old.path, old, null);
    if (!isInbox(old.path)) this.staging.summaries.set(old.path, summary);
    return old.path;
  }

  /** Deletes an inbox note whose facts these concepts hold. History records them, for `forget`. */
  markFiled(note: string, concepts: string[]): void {
    this.filedInto.set(this.delete(note, "Filed"), concepts);
    this.keepTogether([note, ...concepts]);
  }

  /** Renames a concept and rewrites the links to it. Returns its new path, then the paths of those that link to it. */
  async move(input: string, destination: string, summary: string): Promise<string[]> {
    const old = this.staging.existing(input);
    const to = locateDestination(this.kb.root, old.path, destination);
    const occupant = this.peek(to);
    if (occupant && (occupant.path !== old.path || to === old.path))
      throw new UserError(`${to} exists. Choose another path, or merge the two with patch_concept.`);
    checkCaseClash(this.staging, to, old.path);
    const edits = await planMove(this.staging, old, to);
    for (const { concept } of edits) this.checkAccess(concept);
    this.checkAccess({ path: to, types: old.types });
    for (const { concept, bytes } of edits) {
      if (concept === old) this.staging.stage(to, null, toConcept(to, bytes));
      this.staging.stage(concept.path, concept, concept === old ? null : toConcept(concept.path, bytes));
    }
    const extent = this.extentsRead.get(old.path);
    if (extent) this.extentsRead.set(to, extent);
    if (this.staging.toStamp.delete(old.path)) this.staging.toStamp.add(to);
    this.movedFrom.set(to, this.movedFrom.get(old.path) ?? old.path);
    this.groups.join([to, ...edits.map(({ concept }) => concept.path)]);
    this.staging.summaries.delete(old.path);
    this.staging.summaries.set(to, `${summary} (moved from \`${old.path}\`)`);
    return [to, ...edits.slice(1).map(({ concept }) => concept.path)];
  }

  /** Declares that the edits of these concepts land together, as when one took over the content of another. */
  keepTogether(inputs: string[]): void {
    this.groups.declare(inputs.map((input) => locateConcept(this.kb.root, input)));
  }

  /** The finished change. `generated` and source hashes are stamped now, so that what is reviewed is what lands. */
  async close(actor: string, summary: string): Promise<Change> {
    // A person's `sources` are saved as they typed them.
    const hashOf =
      this.options.access === "person"
        ? undefined
        : await sourceHasher(this.kb, this.staging.overlay, this.options.reads?.checkout);
    const edits: Edit[] = [];
    for (const [path, concept] of this.staging.overlay) {
      const before = this.staging.originals.get(path)?.bytes ?? null;
      let after = concept?.bytes ?? null;
      if (sameBytes(before, after)) continue;
      if (concept && after && this.staging.toStamp.has(path)) {
        after = editBytes(after, (text) => {
          const hashed = hashOf ? addSourceHashes(text, path, hashOf) : text;
          return stampGenerated(this.withAllowedPin(concept, hashed), actor, this.kb.now());
        });
      }
      const origins = { movedFrom: this.movedFrom.get(path), filedInto: this.filedInto.get(path) };
      edits.push({ path, before, after, summary: this.staging.summaries.get(path), ...origins });
    }
    // Only a proposal can be applied in part.
    if (this.options.access === "proposal") for (const pair of dependentEdits(edits)) this.groups.join(pair);
    return { actor, summary, edits: this.groups.assign(edits) };
  }

  /** The text of an edited concept, with no more of a pin than its author may give. */
  private withAllowedPin(concept: Concept, text: string): string {
    if (this.options.access === "person") return text;
    const { path } = concept;
    const before = this.staging.originals.get(this.movedFrom.get(path) ?? path) ?? null;
    const pin = pinAfterEdit(before, concept, this.pinsSet.get(path), this.options.project);
    if (pin === "waiting") this.warnings.add(waitingPinWarning(path));
    return pin === concept.pin ? text : withPin(text, pin);
  }

  /** Stages new bytes for a concept, unless they forge its attribution or break frontmatter that was valid. */
  private checkAndStage(path: string, old: Concept | null, bytes: Uint8Array, summary: string): void {
    checkSize(path, bytes.length);
    const concept = toConcept(path, bytes);
    if (old) this.checkAccess(old);
    this.checkAccess(concept);
    if (!this.isReviewed) checkComputation(old, concept);
    checkAttribution(old?.frontmatter ?? {}, concept.frontmatter);
    const error = concept.problems.find(({ severity }) => severity === "error");
    if (error && !old?.problems.some(({ severity }) => severity === "error")) throw new UserError(error.message);
    if (!old && statOf(this.kb.root + path)?.isFile() === false) throw new UserError(`${path} is not a file.`);
    if (old && sameBytes(old.bytes, bytes)) return;
    // Throws if `close` would be unable to stamp this text, while the author can still correct it.
    stampGenerated(concept.text, "librarian", this.kb.now());
    this.staging.stage(path, old, concept);
    if (!old) this.extentsRead.set(path, "whole");
    this.staging.toStamp.add(path);
    this.staging.addSummary(path, summary);
  }

  /** Whether a person makes these edits, or will review them. */
  private get isReviewed(): boolean {
    return this.options.access === "proposal" || this.options.access === "person";
  }

  private checkAccess({ path, types }: Pick<Concept, "path" | "types">): void {
    if (this.options.access === "read") throw new UserError("This run is read-only. Answer from what you can read.");
    this.kb.team?.checkWritable(path);
    if (isPlaybookOrBook(types) && !this.isReviewed) {
      throw new UserError(`${path} is of type ${types[0]}, which the librarian_* tools keep. Link to it instead.`);
    }
  }

  /** Guards the edits that can change `verified` and `generated`. */
  private checkIsPerson(): void {
    if (this.options.access !== "person") throw new Error("Only a person's draft may make this edit.");
  }
}
