import { expect, test } from "bun:test";
import { draftOf, note, open } from "../bundle.fixture.ts";

const FILES = {
  "a.md": note("A"),
  "b.md": note("B"),
  "both.md": note("[A](/a.md) [B](/b.md)"),
  "c.md": note("C"),
  "inbox/1.md": note("One"),
  "inbox/2.md": note("Two"),
};

async function groupsOf(draft) {
  const { edits } = await draft.close("test/1", "A change");
  const groups = Map.groupBy(edits, ({ group }) => group);
  return [...groups.values()].map((group) => group.map(({ path }) => path).sort()).sort();
}

test("a move shares a group with its relinks, and two moves that relink one file are one group", async () => {
  await using kb = open(FILES);
  const draft = draftOf(kb);
  draft.patch("/c.md", { append: "More" }, "Edit");
  await draft.move("/a.md", "/x.md", "Move");
  expect(await groupsOf(draft)).toEqual([["/a.md", "/both.md", "/x.md"], ["/c.md"]]);
  await draft.move("/b.md", "/y.md", "Move");
  await draft.move("/y.md", "/z.md", "Move");
  expect(await groupsOf(draft)).toEqual([["/a.md", "/b.md", "/both.md", "/x.md", "/z.md"], ["/c.md"]]);
});

test("a deletion goes with every written file, unless the author says which took its content", async () => {
  await using kb = open(FILES);
  const draft = draftOf(kb);
  draft.patch("/a.md", { append: "One" }, "Filed");
  draft.patch("/b.md", { append: "Two" }, "Filed");
  for (const path of ["/inbox/1.md", "/inbox/2.md"]) draft.delete(path, "Filed");
  draft.keepTogether(["/inbox/1.md", "/a.md"]);
  // The file that this names is not written, so it explains nothing.
  draft.keepTogether(["/inbox/2.md", "/c.md"]);
  expect(await groupsOf(draft)).toEqual([["/a.md", "/b.md", "/inbox/1.md", "/inbox/2.md"]]);
  draft.keepTogether(["/inbox/2.md", "b"]);
  expect(await groupsOf(draft)).toEqual([
    ["/a.md", "/inbox/1.md"],
    ["/b.md", "/inbox/2.md"],
  ]);
});
