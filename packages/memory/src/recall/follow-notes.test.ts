import { expect, test } from "bun:test";
import { commitDraft, draftOf, note, open, put } from "../../../bundle/src/bundle.fixture.ts";
import { followNotes } from "./follow-notes.ts";
import { countRead, noteUsage } from "./usage-log.ts";

test("a note's counts follow it through filing and a move, and no other note's do", async () => {
  await using kb = open({ "ports.md": note("Ports."), "gone.md": note("Unwanted.") });
  await put(kb, { "/inbox/broker.md": note("The broker listens on 8884.") });
  for (const path of ["/inbox/broker.md", "/inbox/broker.md", "/ports.md", "/gone.md"]) countRead(kb.root, path);

  await put(kb, {
    "/inbox/broker.md": null,
    "/gone.md": null,
    "/ports.md": note("Ports.\nThe broker listens on 8884."),
    "/other.md": note("Something else."),
  });
  const draft = draftOf(kb, "/ports.md");
  await draft.move("/ports.md", "/systems/ports.md", "Moved");
  await commitDraft(kb, draft);

  followNotes(kb);
  followNotes(kb);
  expect(noteUsage(kb.root)).toEqual([
    { path: "/systems/ports.md", given: 0, read: 3 },
    { path: "/gone.md", given: 0, read: 1 },
  ]);
});
