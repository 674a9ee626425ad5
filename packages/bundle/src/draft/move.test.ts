import { expect, test } from "bun:test";
import { everyByte } from "../../../../test/support/scratch.ts";
import { commitDraft, draftOf, note, open, put, textAt } from "../bundle.fixture.ts";
import { undo } from "../changes/undo.ts";
import { purge } from "../forgetting/index.ts";
import { approveProposal, propose } from "../proposals/index.ts";

async function move(kb, from, to) {
  const draft = draftOf(kb);
  await draft.move(from, to, "Moved");
  return commitDraft(kb, draft);
}

test("a move rewrites links in their own style, and ends no review", async () => {
  await using kb = open({
    "f/a.md": note("[b](b.md) ![p](./p.png) [self](a.md#x) [abs](/c.md)"),
    "f/b.md": note('[rel](./a.md#top "T") `[code](a.md)`'),
    "c.md": note(
      "[abs](/f/a.md) [[a|alias]] [r][r]\n\n[r]: f/a.md",
      'sources: [{resource: "/f/a.md#H", content_hash: x}]',
    ),
  });
  const draft = draftOf(kb);
  await draft.move("/f/a.md", "/g/new name.md", "Moved");
  await commitDraft(kb, draft);
  expect(textAt(kb, "/g/new name.md")).toBe(
    note("[b](../f/b.md) ![p](../f/p.png) [self](new%20name.md#x) [abs](/c.md)"),
  );
  expect(textAt(kb, "/f/b.md")).toBe(note('[rel](../g/new%20name.md#top "T") `[code](a.md)`'));
  expect(kb.read("/c.md").body).toBe("\n[abs](/g/new%20name.md) [[new name|alias]] [r][r]\n\n[r]: g/new%20name.md\n");
  expect(kb.read("/c.md").frontmatter.sources[0].resource).toBe("/g/new name.md#H");
  expect(await kb.inventory()).toMatchObject({ concepts: 3, brokenLinks: [] });
});

test("no wiki link comes to mean another note", async () => {
  await using kb = open({
    "p/Plan.md": "[[Notes]] [[Gamma]]",
    "p/Notes.md": "p",
    "Notes.md": "top",
    "Home.md": "[[Gamma]] [[Notes]]",
    "old/deep/Gamma.md": "g",
    "Z.md": "z",
  });
  await move(kb, "/p/Plan.md", "/archive/Plan.md");
  await move(kb, "/Z.md", "/Gamma.md");
  await move(kb, "/Home.md", "/p/Home.md");
  expect(textAt(kb, "/archive/Plan.md")).toBe("[[p/Notes]] [[old/deep/Gamma]]");
  expect(textAt(kb, "/p/Home.md")).toBe("[[old/deep/Gamma]] [[/Notes]]");
  expect((await kb.links("/p/Home.md")).map(({ to }) => to).sort()).toEqual(["/Notes.md", "/old/deep/Gamma.md"]);
});

test("a person's lines in an index follow a move, and come back with its undo", async () => {
  const files = {
    "p/Plan A.md": note("plan"),
    "p/index.md": "# Mine\n\n- [The plan](Plan%20A.md) - my remark\n  - and a detail\n",
    "index.md": "See [[Plan A]] and [the plan](p/Plan%20A.md).\n\n* [p](p/index.md)\n",
  };
  await using kb = open(files);
  const { id } = await move(kb, "/p/Plan A.md", "/done/B.md");
  expect(textAt(kb, "/p/index.md")).toBe(files["p/index.md"].replace("Plan%20A", "../done/B"));
  expect(textAt(kb, "/index.md")).toStartWith("See [[B]] and [the plan](done/B.md).");
  await undo(kb, id, "human:x");
  for (const [path, text] of Object.entries(files)) expect(textAt(kb, `/${path}`)).toBe(text);
});

test("a move that a proposal makes is one too: index links follow, and forgetting knows the old name", async () => {
  await using kb = open({ "a.md": note("a"), "index.md": "Start with [this](a.md).\n" });
  const draft = draftOf(kb);
  await draft.move("/a.md", "/b.md", "Moved");
  const { edits } = await draft.close("test/1", "Moved");
  const { id } = await propose(kb, { kind: "dream", instruction: "", summary: "Moved", edits });
  await approveProposal(kb, id, "human:x");
  expect(textAt(kb, "/index.md")).toBe("Start with [this](b.md).\n");
  expect((await purge(kb, "/b.md")).paths).toEqual(["/b.md", "/a.md"]);
});

test("a person's wording of an index entry that must go is kept in the log, and ours is not", async () => {
  await using kb = open({
    "a.md": note("a"),
    "b.md": note("b"),
    "index.md": "- [Al](a.md) - allergic to nuts\n- [b](b.md)\n",
  });
  await put(kb, { "/a.md": note("a", "description: A friend"), "/b.md": null });
  expect(textAt(kb, "/index.md")).toBe("- [a](a.md) - A friend\n");
  expect(kb.log().slice(1)).toMatchObject([
    { text: "**Update** The index entry of `/a.md` was: Al - allergic to nuts" },
  ]);
});

test("a concept's second entry follows it too, until it is forgotten", async () => {
  const index = "* [bob](bob.md)\n\n# Call first\n\n* [bob](bob.md) - ring after five\n* [z](z.md)\n";
  await using kb = open({ "f/bob.md": note("b"), "f/z.md": note("z"), "f/index.md": index });
  await move(kb, "/f/bob.md", "/g/bob.md");
  expect(textAt(kb, "/f/index.md")).toBe(index.replaceAll("(bob", "(../g/bob"));
  await purge(kb, "/g/bob.md");
  expect(everyByte(kb.root)).not.toMatch(/ring after|bob/);
});

test("a move makes no citation stale, and no stale one current", async () => {
  await using kb = open({ "b.md": note("[x](x.md)"), "x.md": note("x") });
  const citing = (hash) => note("c", `sources: [{resource: /b.md, content_hash: "${hash}"}]`);
  await put(kb, { "/current.md": citing(kb.sources.hash("/b.md")), "/stale.md": citing("sha256:0") });
  await move(kb, "/b.md", "/k/b.md");
  await move(kb, "/x.md", "/y.md");
  expect(kb.read("/k/b.md").body).toContain("../y.md");
  expect((await kb.stale()).map(({ path }) => path)).toEqual(["/stale.md"]);
});
