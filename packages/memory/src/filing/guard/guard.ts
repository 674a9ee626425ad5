import { UserError } from "@librarian/base/errors";
import { forModel, maskOf } from "@librarian/base/model-text";
import { type Concept, type Draft, type Edit, isInbox, toConcept } from "@librarian/bundle";
import { haveSameReaders } from "@librarian/bundle/read-only";
import type { Filed, RunRules } from "@librarian/okf-mcp";
import { words } from "@librarian/search";
import { citationsIn, conceptAt } from "../../query/citations.ts";
import { isRemoval } from "../removals.ts";
import { carryOver, setProject } from "./carry-over.ts";
import { type Holder, isAbout, isChanged, judge, type Verdict } from "./verdict.ts";

/** Each refusal of `finish` costs a model request, so a turn gets only this many. */
const MAX_OBJECTIONS = 2;
/** With this share of its words, a concept plainly holds a note, although the worker did not say so. */
const WORD_FOR_WORD = 0.8;
/** A reply in plain text may name a concept for many reasons. With these words, it says that the concept holds the note. */
const SAYS_KNOWN = /\b(?:already|known|covered)\b/i;

/** What became of one note in a turn. */
export interface Settled extends Verdict {
  note: Concept;
  /** The concepts that hold it, or that the worker changed for it. */
  holders: Holder[];
}

/** The draft's edits, as bytes and as concepts. */
interface Edits {
  all: Edit[];
  changed: Holder[];
}

/**
 * Watches over the inbox notes of one turn. Give it to the worker as its rules, and it objects while the worker can still
 * mend things. Call `settle` when the turn has ended. No note leaves the inbox in any other way.
 */
export class FilingGuard implements RunRules {
  /** By note, the concepts that the worker says hold it. */
  private readonly claims = new Map<string, string[]>();
  private readonly toldFaults = new Set<string>();
  private objections = 0;

  /** In a `filing` turn, every edit is made for the notes, which share a project and an intent. */
  constructor(
    private readonly draft: Draft,
    private readonly notes: Concept[],
    private readonly turn: "filing" | "tidying",
  ) {}

  /** Whether this concept is closed to the turn, because an addition in it would reach other conversations. */
  isClosed(concept: Concept): boolean {
    const [note] = this.notes;
    if (this.turn !== "filing" || !note || note.correction) return false;
    const stored = conceptAt(this.draft.kb, concept.path);
    return stored !== null && !haveSameReaders(stored, note);
  }

  readonly checkEdit = (concept: Concept): void => {
    if (!this.isClosed(concept)) return;
    throw new UserError(
      `${concept.path} is ${scopeOf(concept)} and the note is ${scopeOf(this.notes[0] ?? {})}. Put it in a concept of its own, and link to this one.`,
    );
  };

  readonly removeNote = async (path: string): Promise<void> => {
    const note = this.noteAt(path);
    const edits = await this.edits();
    const read = [...this.draft.seen].filter((seen) => this.draft.extentRead(seen));
    const candidates = [edits.changed, this.holdersAt(read, edits)];
    const related = candidates.map((holders) => holders.filter((holder) => isAbout(note, holder)));
    const paths = related.find((holders) => holders.length > 0)?.map((holder) => holder.path) ?? [];
    this.claims.set(path, paths);
    const { filed, fault } = this.assess(note, edits, "");
    if (filed && !this.isNews(path, fault)) return;
    this.claims.delete(path);
    throw new UserError(`${path} stays in the inbox. ${fault} File it first, or name its concepts in finish.`);
  };

  readonly checkFinish = async (filed: Filed[]): Promise<void> => {
    // With one note, there is no doubt about which is meant.
    const only = this.notes.length === 1 ? this.notes[0] : undefined;
    const named = Map.groupBy(filed, ({ note }) => (only ?? this.noteAt(note)).path);
    for (const [path, entries] of named)
      this.claims.set(
        path,
        entries.flatMap(({ into }) => into),
      );
    if (this.objections === MAX_OBJECTIONS) return;
    const edits = await this.edits();
    const settled = this.notes.map((note) => this.assess(note, edits, ""));
    const faults = settled.filter(({ note, fault }) => this.isNews(note.path, fault));
    const leaks = this.leaks(settled, edits).map((leak) => `${leak} As it is, all your edits will be dropped.`);
    const lines = [...faults.map(objectionTo), ...leaks];
    if (lines.length === 0) return;
    this.objections++;
    throw new UserError(
      `Not finished. Do not repeat your edits: they are made.\n${lines.join("\n")}\nMend that, or accept it, and finish again.`,
    );
  };

  /**
   * Completes the draft: new concepts get their note's project and sources, and filed notes are deleted. `reply` is the
   * worker's last word. Throws if the draft would show a note to other projects, in which case it must be dropped.
   */
  async settle(reply: string): Promise<Settled[]> {
    const { draft } = this;
    const edits = await this.edits();
    const settled = this.notes.map((note) => this.assess(note, edits, reply));
    const leaks = this.leaks(settled, edits);
    if (leaks.length > 0) throw new UserError(leaks.join(" "));
    for (const holder of edits.changed) this.keepProject(holder, this.notesIn(holder, settled));
    for (const { note, holders, keeper, quote } of settled.filter(({ filed }) => filed)) {
      if (keeper) carryOver(draft, note, keeper.path, quote);
      const concepts = holders.map(({ path }) => path);
      draft.markFiled(note.path, concepts);
    }
    return settled;
  }

  private assess(note: Concept, edits: Edits, reply: string): Settled {
    // The worker's word for a concept that it left alone counts only if it has read that, or the two are plainly related.
    const holders = this.holdersOf(note, edits, reply).filter(
      (holder) => isChanged(holder) || this.draft.extentRead(holder.path) || isAbout(note, holder),
    );
    const kept = (fault: string): Settled => ({ note, holders, filed: false, fault, quote: [] });
    if (holders.length === 0) return kept("No concept was written or named for it.");
    if (this.draft.extentRead(note.path) !== "whole") return kept("Not all of it was read.");
    const secret = this.draft.secretOnlyIn(note);
    if (secret) return kept(`No concept holds its ${secret.name}, ${maskOf(secret.value)}.`);
    const ownEdits = edits.all.filter(({ path }) => holders.some((holder) => holder.path === path));
    return { note, holders, ...judge(note, holders, isRemoval(note.body, ownEdits)) };
  }

  private holdersOf(note: Concept, edits: Edits, reply: string): Holder[] {
    const claimed = this.claims.get(note.path);
    if (this.turn === "filing" && this.notes.length === 1) {
      const named = claimed ?? (SAYS_KNOWN.test(reply) ? citationsIn(reply, this.draft).cited : []);
      return this.holdersAt([...edits.changed.map(({ path }) => path), ...named], edits);
    }
    if (claimed) return this.holdersAt(claimed, edits);
    return note.correction ? [] : edits.changed.filter((holder) => holdsWordForWord(holder, note));
  }

  /** The concepts at paths that a worker gave, as far as it has changed or been shown them. */
  private holdersAt(paths: string[], { changed }: Edits): Holder[] {
    const holders = paths.flatMap((given) => {
      const concept = conceptAt(this.draft.kb, given);
      const path = concept?.path ?? given.replace(/^(?!\/)/, "/");
      const unchanged = concept && this.draft.seen.has(path) ? { path, before: concept, after: concept } : [];
      return isInbox(path) ? [] : (changed.find((holder) => holder.path === path) ?? unchanged);
    });
    return [...new Map(holders.map((holder) => [holder.path, holder])).values()];
  }

  /** The notes whose words went into an edit. */
  private notesIn(holder: Holder, settled: Settled[]): Concept[] {
    if (this.turn === "filing") return this.notes;
    const named = settled.filter(({ holders }) => holders.some(({ path }) => path === holder.path));
    const notes = named.map(({ note }) => note);
    if (holder.before) return notes.filter((note) => isAbout(note, holder));
    return notes.length > 0 ? notes : this.notes.filter((note) => isAbout(note, holder));
  }

  /** A line for each concept that would change who is shown a note. A correction may edit whatever it concerns. */
  private leaks(settled: Settled[], { changed }: Edits): string[] {
    return changed.flatMap((holder) => {
      const additions = this.notesIn(holder, settled).filter((note) => !note.correction);
      const owner = holder.before ?? additions[0] ?? {};
      return additions
        .filter((note) => holder.after && !haveSameReaders(owner, note))
        .map(
          (note) => `${note.path} is ${scopeOf(note)}, so it may not go in ${holder.path}, which is ${scopeOf(owner)}.`,
        );
    });
  }

  private keepProject({ before, after }: Holder, [note]: Concept[]): void {
    if (!after || !note) return;
    if (!note.correction) setProject(this.draft, after, (before ?? note).project);
    else if (!before) setProject(this.draft, after, after.project ?? note.project);
  }

  /** Files in which a move only rewrote links have no summary, and are left out of `changed`. */
  private async edits(): Promise<Edits> {
    const { edits: all } = await this.draft.close("librarian", "");
    const changed = all
      .filter(({ summary }) => summary)
      .map(({ path, before, movedFrom }) => ({
        path,
        before: before ? toConcept(path, before) : conceptAt(this.draft.kb, movedFrom ?? ""),
        after: this.draft.peek(path),
      }));
    return { all, changed };
  }

  /** Whether the worker has yet to be told of this fault. From now on it counts as told. */
  private isNews(path: string, fault?: string): boolean {
    const key = `${path} ${fault}`;
    if (!fault || this.toldFaults.has(key)) return false;
    this.toldFaults.add(key);
    return true;
  }

  private noteAt(path: string): Concept {
    const note = this.notes.find((note) => note.path === path);
    if (note) return note;
    const own = this.notes.map((note) => note.path).join(", ") || "none";
    throw new UserError(`${path} is not one of this task's notes in the inbox, which are: ${own}.`);
  }
}

/** A note's fault, and what comes of it if the worker does not mend it. */
function objectionTo({ note, fault, filed, keeper }: Settled): string {
  const outcome = filed ? `the note's own sentences will be quoted in ${keeper?.path}` : "the note stays in the inbox";
  return `${note.path}: ${fault} As it is, ${outcome}.`;
}

function holdsWordForWord(holder: Holder, note: Concept): boolean {
  const wanted = new Set(words(forModel(note.body)));
  const held = wanted.intersection(new Set(words(forModel(holder.after?.text ?? ""))));
  return isAbout(note, holder) && held.size >= wanted.size * WORD_FOR_WORD;
}

function scopeOf({ project }: { project?: string }): string {
  return project ? `of project ${project}` : "global";
}
