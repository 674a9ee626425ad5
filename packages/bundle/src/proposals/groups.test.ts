import { expect, test } from "bun:test";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { changeOf, note, open } from "../bundle.fixture.ts";
import { purge } from "../forgetting/index.ts";
import {
  approveProposal,
  listProposals,
  pendingProposal,
  pendingProposals,
  propose,
  readProposal,
  rejectProposal,
  rollBackProposal,
} from "./index.ts";

/** Proposes a new text for each path, in the group that it names. */
function proposeIn(kb, groups, kind = "dream") {
  const { edits } = changeOf(kb, Object.fromEntries(Object.keys(groups).map((path) => [path, note(`New ${path}`)])));
  const grouped = edits.map((edit) => ({ ...edit, group: groups[edit.path] }));
  return propose(kb, { kind, instruction: "", summary: "Tidy", edits: grouped });
}
const THREE = { "/a.md": "1", "/b.md": "1", "/c.md": "2" };
const concepts = (kb) => Object.keys(snapshot(kb.root)).filter((path) => !/index|log/.test(path));
const pendingIds = (kb) => pendingProposals(kb.root).map(({ id }) => id);
const fileOf = (kb, id) => `${kb.root}/.librarian/dream-proposals/${id}.json`;

test("`paths` applies whole groups, which roll back as one, and the others wait as a new proposal", async () => {
  await using kb = open();
  const { id, digest } = await proposeIn(kb, THREE);
  const applied = await approveProposal(kb, id, "human:t", digest, ["/b.md"]);
  expect(applied).toMatchObject({ id, status: "applied", paths: ["/a.md", "/b.md"], summary: "Part of: Tidy" });
  expect(concepts(kb)).toEqual(["/a.md", "/b.md"]);
  const [rest] = pendingProposals(kb.root);
  expect(rest).toMatchObject({ id: applied.restId, kind: "dream", paths: ["/c.md"], partOf: id });
  expect(await approveProposal(kb, rest.id, "human:t", rest.digest, ["/c.md"])).not.toHaveProperty("restId");
  await rollBackProposal(kb, id, "human:t");
  expect(concepts(kb)).toEqual(["/c.md"]);
  expect(pendingIds(kb)).toEqual([]);
});

test("when a file has moved on, its group is refused and the others still apply", async () => {
  await using kb = open();
  const { id } = await proposeIn(kb, THREE);
  writeFiles(kb.root, { "a.md": "Mine" });
  await expect(approveProposal(kb, id, "human:t", undefined, ["/b.md", "/c.md"])).rejects.toThrow("/a.md changed");
  await approveProposal(kb, id, "human:t", undefined, ["/c.md"]);
  expect(concepts(kb)).toEqual(["/a.md", "/c.md"]);
  expect(pendingProposal(kb.root).paths).toEqual(["/a.md", "/b.md"]);
});

test("no paths or a stranger's is refused, edits without a group are one, and the digest covers groups", async () => {
  await using kb = open();
  const { id } = await proposeIn(kb, THREE);
  await expect(approveProposal(kb, id, "human:t", undefined, [])).rejects.toThrow("is empty");
  await expect(approveProposal(kb, id, "human:t", undefined, ["/z.md"])).rejects.toThrow("does not change");
  writeFileSync(fileOf(kb, id), readFileSync(fileOf(kb, id), "utf8").replace('"group":"1"', '"group":"3"'));
  await expect(approveProposal(kb, id, "human:t", undefined, ["/a.md"])).rejects.toThrow("digest");
  const plain = await proposeIn(kb, { "/a.md": undefined, "/b.md": undefined });
  await approveProposal(kb, plain.id, "human:t", undefined, ["/a.md"]);
  expect(concepts(kb)).toEqual(["/a.md", "/b.md"]);
});

test("forgetting a concept takes its words and its name out of every part of a proposal", async () => {
  await using kb = open();
  const { id } = await proposeIn(kb, { "/a.md": "/a.md", "/b.md": "/a.md", "/c.md": "/c.md" });
  const { restId } = await approveProposal(kb, id, "human:t", undefined, ["/a.md"]);
  await purge(kb, "/a.md");
  for (const part of [id, restId]) expect(readFileSync(fileOf(kb, part), "utf8")).not.toMatch(/Tidy|a\.md/);
  expect((await approveProposal(kb, restId, "human:t")).paths).toEqual(["/c.md"]);
});

test("imports and guided edits wait beside one dream, as long as no two share a path", async () => {
  await using kb = open();
  const dream = await proposeIn(kb, THREE);
  const imported = await proposeIn(kb, { "/d.md": "1" }, "import");
  await expect(proposeIn(kb, { "/z.md": "1" })).rejects.toThrow(dream.id);
  await expect(proposeIn(kb, { "/c.md": "1" }, "update")).rejects.toThrow("also changes /c.md");
  await expect(proposeIn(kb, { "/d.md": "1" }, "add")).rejects.toThrow(imported.id);
  const added = await proposeIn(kb, { "/e.md": "1" }, "add");
  expect(pendingIds(kb)).toEqual([added.id, imported.id, dream.id]);
  expect(pendingProposal(kb.root, "/a.md").id).toBe(dream.id);

  await approveProposal(kb, added.id, "human:t");
  const { restId } = await approveProposal(kb, dream.id, "human:t", undefined, ["/a.md"]);
  expect(pendingIds(kb)).toEqual([restId, imported.id]);
  writeFileSync(fileOf(kb, restId), "damaged");
  rmSync(fileOf(kb, added.id));
  expect(pendingIds(kb)).toEqual([imported.id]);
});

test("neither the pending proposals nor a page of the list reads an old proposal", async () => {
  await using kb = open();
  const old = await rejectProposal(kb, (await proposeIn(kb, THREE)).id);
  const { id } = await proposeIn(kb, THREE);
  // Reading this file throws.
  writeFileSync(fileOf(kb, old.id), '{"version":99}');
  await expect(readProposal(kb, old.id)).rejects.toThrow("later Librarian");
  expect(pendingIds(kb)).toEqual([id]);
  expect(await listProposals(kb, { limit: 1 })).toMatchObject([{ id }]);
});
