import { expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { everyByte } from "../../../../test/support/scratch.ts";
import { commitDraft, draftOf, note, open, put, textAt } from "../bundle.fixture.ts";
import { recordPath } from "../changes/history.ts";
import { storePayload } from "../changes/payloads.ts";
import { undo } from "../changes/undo.ts";
import { approveProposal, listProposals, propose, rejectProposal, rollBackProposal } from "../proposals/index.ts";
import { namesAny, purge } from "./index.ts";

async function moving(kb, from, to) {
  const draft = draftOf(kb);
  await draft.move(from, to, "Moved");
  return draft;
}

const proposeEdits = (kb, edits, summary = "Tidied") =>
  propose(kb, { kind: "update", instruction: "", summary, edits });
const creation = (path, text) => ({ path, before: null, after: Buffer.from(text) });

test.each(["pending", "rejected", "rolled back", "rolled back by 0.1.0"])(
  "a concept is gone from a proposal to move it that is %s",
  async (state) => {
    await using kb = open({ "a.md": note("quokka") });
    const { edits } = await (await moving(kb, "/a.md", "/f/b.md")).close("test/1", "Moved");
    const { id } = await proposeEdits(kb, edits);
    if (state === "rejected") await rejectProposal(kb, id);
    if (state.startsWith("rolled back")) {
      await approveProposal(kb, id, "human:x");
      await rollBackProposal(kb, id, "human:x");
    }
    if (state.endsWith("0.1.0")) {
      const file = kb.root + recordPath(kb.history()[0].id);
      writeFileSync(file, readFileSync(file, "utf8").replace('"movedFrom":"/f/b.md",', ""));
    }
    await purge(kb, "/a.md");
    expect(everyByte(kb.root)).not.toContain("quokka");
  },
);

test("only its own inbox note goes with a concept, so undoing the batch brings back the other", async () => {
  await using kb = open();
  const notes = { "/inbox/1.md": note("The phone of Ann is 5551"), "/inbox/2.md": note("The phone of Bob is 5552") };
  for (const [path, text] of Object.entries(notes)) await put(kb, { [path]: text });
  const concepts = { "/ann.md": note("Ann's phone: 5551"), "/bob.md": note("Bob's phone: 5552") };
  const batch = await put(kb, { "/inbox/1.md": null, "/inbox/2.md": null, ...concepts }, "Filed 5551 and 5552");
  expect((await purge(kb, "/ann.md")).paths).toEqual(["/ann.md", "/inbox/1.md"]);
  expect(everyByte(kb.root)).not.toMatch(/\b5551\b/);
  await undo(kb, batch.id, "human:x");
  expect(textAt(kb, "/inbox/2.md")).toBe(notes["/inbox/2.md"]);
  expect((await purge(kb, "/bob.md")).waitingNotes).toEqual(["/inbox/2.md"]);
});

test("paths match whole", async () => {
  await using kb = open({ "notes.md": note("mine") });
  await proposeEdits(kb, [creation("/team/notes.md", note("ours"))], "Adds /team/notes.md");
  expect((await purge(kb, "/notes.md")).proposals).toBe(0);
  expect(await listProposals(kb)).toMatchObject([{ status: "pending", summary: "Adds /team/notes.md" }]);
  const texts = ["See /notes.md.", "(/notes.md#a)", "/é/notes.md", "/notes.mdx"];
  expect(texts.map((text) => namesAny(text, ["/notes.md"]))).toEqual([true, true, false, false]);
});

test.each([
  ["/a.md", "wombat", "quokka"],
  ["/b.md", "quokka", "wombat"],
])("two concepts that have had one path keep their own history: forgetting %s", async (path, gone, kept) => {
  await using kb = open();
  await put(kb, { "/a.md": note("quokka") });
  await commitDraft(kb, await moving(kb, "/a.md", "/b.md"));
  await expect(purge(kb, "/a.md")).rejects.toThrow("has moved to /b.md");
  await put(kb, { "/a.md": note("wombat") });
  await purge(kb, path);
  expect(everyByte(kb.root)).not.toContain(gone);
  expect(everyByte(`${kb.root}/.librarian/changes`)).toContain(kept);
});

test("a concept is gone from the indexes that another proposal saved, and from a log line that only counts it", async () => {
  await using kb = open();
  const others = Object.fromEntries(["a", "b", "c"].map((name) => [`/f/${name}.md`, note(name)]));
  await put(kb, { ...others, "/f/z.md": note("z", "title: The quokka") }, "Noted the quokka");
  const { id } = await proposeEdits(kb, [creation("/f/new.md", note("new"))]);
  await approveProposal(kb, id, "human:x");
  await purge(kb, "/f/z.md");
  expect(everyByte(kb.root)).not.toContain("quokka");
  expect(await rollBackProposal(kb, id, "human:x")).toMatchObject({ summary: "Tidied" });
});

test("no payload of an import and no damaged record keeps a concept", async () => {
  await using kb = open();
  const edits = Object.entries({ "/a.md": "quokka", "/b.md": "wombat" }).map(([path, text]) => ({
    path,
    before: null,
    after: storePayload(kb.root, Buffer.from(note(text))),
  }));
  const proposal = await proposeEdits(kb, edits);
  await approveProposal(kb, proposal.id, "human:x");
  expect(everyByte(`${kb.root}/.librarian/payloads`)).toContain("quokka");
  const file = kb.root + recordPath((await put(kb, { "/a.md": note("quokka again") })).id);
  writeFileSync(file, readFileSync(file).subarray(0, -5));
  await purge(kb, "/a.md");
  expect(everyByte(kb.root)).not.toContain("quokka");
  await rollBackProposal(kb, proposal.id, "human:x");
  expect(existsSync(`${kb.root}/b.md`)).toBe(false);
});

test("state that came with Git and was set aside is named, since it is not searched", async () => {
  await using kb = open({ "a.md": note("quokka"), ".librarian-from-git-x/changes/1.jsonl": "quokka" });
  const { warnings } = await purge(kb, "/a.md");
  expect(warnings).toEqual([expect.stringContaining(`${kb.root}/.librarian-from-git-x came with Git`)]);
});

async function fileNotes(kb, concepts, filedInto) {
  const draft = draftOf(kb);
  for (const [path, body] of Object.entries(concepts)) draft.write(path, { type: "Note" }, body, "Filed");
  for (const [path, into] of Object.entries(filedInto)) draft.markFiled(path, into);
  return commitDraft(kb, draft);
}

test("a note goes with the concept that it was filed into, whatever words they share", async () => {
  await using kb = open();
  await put(kb, { "/inbox/1.md": note("Anna hält ein Kurzschwanzkänguru") });
  await put(kb, { "/inbox/2.md": note("Bob keeps a pet too") });
  const concepts = { "/ann.md": "Ann keeps a pet too: a quokka", "/bob.md": "Owns an animal" };
  const batch = await fileNotes(kb, concepts, { "/inbox/1.md": ["/ann.md"], "/inbox/2.md": ["/bob.md"] });
  expect((await purge(kb, "/ann.md")).paths).toEqual(["/ann.md", "/inbox/1.md"]);
  expect(everyByte(kb.root)).not.toMatch(/Kurzschwanz|ann\.md/);
  await undo(kb, batch.id, "human:x");
  expect(textAt(kb, "/inbox/2.md")).toContain("Bob keeps a pet too");
});

test("a note goes with a concept that already said it, and so was not changed", async () => {
  await using kb = open({ "ann.md": note("Ann keeps a quokka") });
  await put(kb, { "/inbox/1.md": note("Ann has a quokka") });
  await fileNotes(kb, {}, { "/inbox/1.md": ["/ann.md"] });
  await purge(kb, "/ann.md");
  expect(everyByte(kb.root)).not.toContain("quokka");
});
