// Random sequences of everything that changes a bundle, checked after each step against a plain map of its facts.
// MODEL_RUNS and MODEL_SEED run it for longer, or on other sequences.
import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import * as fc from "fast-check";
import { everyByte, snapshot } from "../../../test/support/scratch.ts";
import { commitDraft, draftOf, note, open, put, textAt } from "./bundle.fixture.ts";
import { undo } from "./changes/undo.ts";
import { Eraser, purge, purgeText } from "./forgetting/index.ts";
import { approveProposal, propose, rejectProposal, rollBackProposal } from "./proposals/index.ts";
import { exportBundle, fromExport, stageImport } from "./transfer/index.ts";

const PATHS = ["/a.md", "/b.md", "/f/a.md", "/f/é c.md"];
/** A fact is one word, such as `zq3x7`: the seventh fact, of concept 3. */
const FACT = /zq\d+x\d+/g;
const conceptOf = (fact) => fact.replace(/\d+$/, "");
const noteOf = (fact) => note(fact, `title: On ${fact}`);
const pick = (items, n) => items[n % items.length];

/** The result of a step, or undefined if it is refused with a message. */
const unlessRefused = (step) => step.catch((error) => (error instanceof UserError ? undefined : Promise.reject(error)));

class Model {
  /** What should be there: each file's facts. */
  files = new Map();
  /** Changes and proposals, each with a `diff` of {path: [facts before, facts after]}. */
  changes = [];
  pending = [];
  applied = [];
  /** Facts, and the common start of the facts of concepts, that must be nowhere. */
  forgotten = [];
  /** The concepts that an import has copied. Librarian cannot know that a copy is the same concept. */
  copied = new Set();
  facts = 0;

  constructor(kb) {
    this.kb = kb;
  }

  newFact(path) {
    const [known] = this.files.get(path) ?? [];
    this.facts++;
    return (known ? conceptOf(known) : `zq${this.facts}x`) + this.facts;
  }

  livePath(n) {
    return pick(
      PATHS.filter((path) => this.files.has(path)),
      n,
    );
  }

  freePath(n) {
    return pick(
      PATHS.filter((path) => !this.files.has(path)),
      n,
    );
  }

  diffTo(files) {
    return Object.fromEntries(Object.entries(files).map(([path, facts]) => [path, [this.files.get(path), facts]]));
  }

  /** Takes out what a diff removes, and puts in what it adds. */
  play(diff) {
    for (const [path, [before = [], after]] of Object.entries(diff)) {
      const kept = (this.files.get(path) ?? []).filter((fact) => after?.includes(fact) || !before.includes(fact));
      const added = (after ?? []).filter((fact) => !before.includes(fact) && !this.isErased(fact));
      // A file may go only with the facts that it had then.
      if (after) this.files.set(path, [...new Set([...kept, ...added])]);
      else if (kept.length === 0) this.files.delete(path);
    }
  }

  record({ id }, diff) {
    this.changes.push({ id, diff });
    this.play(diff);
  }

  isErased(fact) {
    return this.forgotten.includes(fact);
  }

  async erase(fact) {
    await purgeText(this.kb, new Eraser(fact));
    for (const [path, facts] of this.files)
      this.files.set(
        path,
        facts.filter((other) => other !== fact),
      );
    this.forgotten.push(fact);
  }

  check() {
    const notes = Object.entries(snapshot(this.kb.root)).filter(([path]) => !/\/(index|log)\.md$/.test(path));
    const held = notes.map(([path, text]) => [path, new Set(text.match(FACT))]);
    expect(new Map(held)).toEqual(new Map(this.files.entries().map(([path, facts]) => [path, new Set(facts)])));
    if (this.forgotten.length === 0) return;
    const stored = everyByte(this.kb.root).match(FACT) ?? [];
    expect(stored.filter((fact) => this.isErased(fact) || this.forgotten.includes(conceptOf(fact)))).toEqual([]);
  }
}

/** The diff that takes one back, in the files that still have a record. */
function inverseOf(diff, files) {
  return Object.fromEntries(files.map(({ path }) => [path, diff[path].toReversed()]));
}

/** A new note, or one more fact in a note: as the file's new text and as a diff. */
function addition(model, path) {
  const fact = model.newFact(path);
  const text = model.files.has(path) ? `${textAt(model.kb, path)}${fact}\n` : noteOf(fact);
  return { fact, text, diff: model.diffTo({ [path]: [...(model.files.get(path) ?? []), fact] }) };
}

async function movement(model, n, m) {
  const [from, to] = [model.livePath(n), model.freePath(m)];
  if (!from || !to) return {};
  const draft = draftOf(model.kb);
  await draft.move(from, to, "Moved");
  return { draft, diff: model.diffTo({ [from]: undefined, [to]: model.files.get(from) }) };
}

async function stage(model, edits, diff, summary) {
  const proposal = await unlessRefused(propose(model.kb, { kind: "update", instruction: summary, summary, edits }));
  if (proposal) model.pending.push({ id: proposal.id, diff });
}

const STEPS = {
  async addOrEdit(model, n) {
    const path = pick(PATHS, n);
    const { fact, text, diff } = addition(model, path);
    model.record(await put(model.kb, { [path]: text }, `Noted ${fact}`), diff);
  },

  async fileBatch(model, n) {
    const texts = {};
    const diff = {};
    for (const path of [pick(PATHS, n), pick(PATHS, n + 1)]) {
      const added = addition(model, path);
      const inbox = `/inbox/${model.facts}.md`;
      await put(model.kb, { [inbox]: noteOf(added.fact) });
      Object.assign(texts, { [path]: added.text, [inbox]: null });
      Object.assign(diff, added.diff, { [inbox]: [[added.fact], undefined] });
    }
    model.record(await put(model.kb, texts, "Filed"), diff);
  },

  async remove(model, n) {
    const path = model.livePath(n);
    if (path) model.record(await put(model.kb, { [path]: null }), model.diffTo({ [path]: undefined }));
  },

  async move(model, n, m) {
    const { draft, diff } = await movement(model, n, m);
    if (draft) model.record(await commitDraft(model.kb, draft), diff);
  },

  editByHand(model, n) {
    const path = model.livePath(n);
    if (!path) return;
    const { fact, diff } = addition(model, path);
    appendFileSync(model.kb.root + path, `${fact}\n`);
    model.play(diff);
  },

  async undo(model, n) {
    const change = pick(model.changes.toReversed(), n);
    const undone = change && (await unlessRefused(undo(model.kb, change.id, "human:x")));
    if (undone) model.record(undone, inverseOf(change.diff, undone.files));
  },

  async proposeEdit(model, n) {
    const path = pick(PATHS, n);
    const { fact, text, diff } = addition(model, path);
    await stage(model, [{ path, before: model.kb.readFile(path), after: Buffer.from(text) }], diff, `Note ${fact}`);
  },

  async proposeMove(model, n, m) {
    const { draft, diff } = await movement(model, n, m);
    if (draft) await stage(model, (await draft.close("test/1", "Moved")).edits, diff, "Move");
  },

  async apply(model) {
    const proposal = model.pending.shift();
    if (!proposal || !(await unlessRefused(approveProposal(model.kb, proposal.id, "human:x")))) return;
    model.play(proposal.diff);
    model.applied.push(proposal);
  },

  async reject(model) {
    const proposal = model.pending.shift();
    if (proposal) await unlessRefused(rejectProposal(model.kb, proposal.id));
  },

  async rollBack(model, n) {
    const proposal = pick(model.applied.toReversed(), n);
    const rolledBack = proposal && (await unlessRefused(rollBackProposal(model.kb, proposal.id, "human:x")));
    if (rolledBack) model.play(inverseOf(proposal.diff, rolledBack.edits));
  },

  async export(model) {
    const parts = [];
    await exportBundle(model.kb, (part) => parts.push(part));
    model.exported = { json: JSON.parse(parts.join("")), files: new Map(model.files) };
  },

  async import(model, n) {
    if (!model.exported) return;
    const { json, files } = model.exported;
    const strategy = pick(["merge", "replace"], n);
    const diff = model.diffTo(
      Object.fromEntries([...(strategy === "replace" ? model.files.keys().map((path) => [path]) : []), ...files]),
    );
    const { proposal } = (await unlessRefused(stageImport(model.kb, fromExport(json), strategy))) ?? {};
    if (!proposal) return;
    const changed = Object.entries(diff).filter(
      ([path, [before, after]]) => !Bun.deepEquals(before, after) || proposal.paths.includes(path),
    );
    model.pending.push({ id: proposal.id, diff: Object.fromEntries(changed) });
    for (const [before = [], after = []] of Object.values(diff)) {
      if (after[0] && conceptOf(after[0]) !== conceptOf(before[0] ?? "")) model.copied.add(conceptOf(after[0]));
    }
  },

  async forget(model, n) {
    const path = model.livePath(n);
    if (!path) return;
    const concepts = model.files.get(path).map(conceptOf);
    const { waitingNotes } = await purge(model.kb, path);
    for (const waiting of waitingNotes) await purge(model.kb, waiting);
    for (const gone of [path, ...waitingNotes]) model.files.delete(gone);
    model.forgotten.push(...concepts.filter((concept) => !model.copied.has(concept)));
    model.exported = undefined;
  },

  async forgetText(model, n, m) {
    const fact = pick(model.files.get(model.livePath(n)) ?? [], m);
    if (!fact) return;
    await model.erase(fact);
    model.exported = undefined;
  },
};

const ONCE_FAILED = [
  ["export 0 0", "move 0 0", "addOrEdit 0 0", "import 0 0"],
  ["move 0 0", "proposeMove 0 1", "apply 0 0", "undo 0 0"],
  ["addOrEdit 1 0", "addOrEdit 0 0", "undo 0 0", "undo 3 0", "addOrEdit 0 0", "undo 2 0", "move 0 0"],
].map((sequence) => sequence.map((step) => step.split(" ").map((word, at) => (at === 0 ? word : Number(word)))));

const runs = Number(process.env.MODEL_RUNS ?? 15);

test(
  "no acknowledged fact is lost, and no forgotten one is anywhere on disk",
  async () => {
    const name = fc.constantFrom(...Object.keys(STEPS), "addOrEdit", "move", "undo", "apply", "apply");
    const steps = fc.array(fc.tuple(name, fc.nat(3), fc.nat(3)), { maxLength: 40, size: "max" });
    const holds = fc.asyncProperty(steps, async (sequence) => {
      await using kb = open();
      const model = new Model(kb);
      // Whatever is left at the end is forgotten too, so that every sequence tests forgetting.
      for (const [step, n, m] of [["addOrEdit", 0], ...sequence, ...PATHS.map(() => ["forget", 0])]) {
        await STEPS[step](model, n, m);
        model.check();
      }
    });
    await fc.assert(holds, {
      seed: Number(process.env.MODEL_SEED ?? 14),
      numRuns: runs,
      examples: ONCE_FAILED.map((sequence) => [sequence]),
    });
  },
  runs * 10_000,
);
