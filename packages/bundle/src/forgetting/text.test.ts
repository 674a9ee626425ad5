import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { everyByte, scratch, snapshot } from "../../../../test/support/scratch.ts";
import { found, note, open, put, textAt } from "../bundle.fixture.ts";
import { storePayload } from "../changes/payloads.ts";
import { undo } from "../changes/undo.ts";
import { approveProposal, propose, rollBackProposal } from "../proposals/index.ts";
import { importPath } from "../transfer/index.ts";
import { Eraser, purgeText } from "./index.ts";

test.each([
  ["Dana has a quokka.", "So DANA has\r\n> a **quokka**, too", "So (forgotten)**, too"],
  ["Dana's [café]", "'Dana''s \\[cafe\u0301\\]'", "'(forgotten)'"],
  ["Dana has a quokka", "title: Note that Dana has a quo…", "title: Note that (forgotten)…"],
  ["Dana has a quokka", "`/inbox/forget-that-my-friend-dana-has-0123456789ab.md`", "`/inbox/note-0123456789ab.md`"],
  ["Anna", "Anna reads the annals with Joanna", "(forgotten) reads the annals with Joanna"],
  ["糖尿病", "他有糖尿病了", "他有(forgotten)了"],
  ["p4$$(w)+rd", "KEY=p4$$(w)+rd", "KEY=(forgotten)"],
])("%j is erased from %j", (text, before, after) => {
  expect(new Eraser(text).erase(before)).toBe(after);
});

test("a text is gone from notes, indexes, log, history, proposals and caches, and all of them still work", async () => {
  const wide = (text) => Buffer.from(`\uFEFF${text}\r\n`, "utf16le");
  await using kb = open({ "wide.md": wide("A pet quokka."), "pets.csv": "pet quokka" });
  await put(kb, { "/inbox/the-pet-quokka-0123456789ab.md": note("The pet quokka") });
  await put(kb, { "/dana.md": note("Likes tea.\n\nHas a pet quokka.", "description: Pet quokka") }, "A pet quokka");
  const removal = await put(kb, { "/dana.md": note("Likes tea.") });
  const source = scratch({ "new.md": note("Another pet quokka") });
  const edits = [{ path: "/new.md", before: null, after: storePayload(kb.root, Buffer.from(note("A pet quokka"))) }];
  const proposal = await propose(kb, { kind: "import", instruction: "", summary: "The pet quokka", edits });
  await approveProposal(kb, proposal.id, "human:x");
  const pending = await importPath(kb, source, { into: "/more" });
  expect(await found(kb, "quokka")).not.toEqual([]);

  const purged = await purgeText(kb, new Eraser("pet quokka"));
  expect(purged).toMatchObject({ proposals: 2, attachments: ["/pets.csv"] });
  expect(purged.files).toContain("/inbox/note-0123456789ab.md");
  expect(everyByte(kb.root).match(/quokka/g)).toHaveLength(1);
  expect(readFileSync(`${kb.root}/wide.md`)).toEqual(wide("A (forgotten)."));
  expect(textAt(kb, "/inbox/note-0123456789ab.md")).toBe(note("The (forgotten)"));
  await undo(kb, removal.id, "human:x");
  expect(textAt(kb, "/dana.md")).toContain("Likes tea.\n\nHas a (forgotten).");
  await rollBackProposal(kb, proposal.id, "human:x");
  await approveProposal(kb, pending.proposal.id, "human:x");
  expect(textAt(kb, "/more/new.md")).toBe(note("Another (forgotten)"));
});

test.each([
  ["a", "Give a text of"],
  ["----", "Give a text of"],
  ["type", "break the frontmatter of"],
  ["pet quokka", "in the name of /pet-quokka.md"],
])("forgetting %j is refused, and changes nothing", async (text, cause) => {
  await using kb = open({ "a.md": note("A pet quokka"), "pet-quokka.md": note("x") });
  const before = snapshot(kb.root);
  await expect((async () => purgeText(kb, new Eraser(text)))()).rejects.toThrow(cause);
  expect(snapshot(kb.root)).toEqual(before);
});
