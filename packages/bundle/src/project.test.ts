import { expect, test } from "bun:test";
import { found, note, open } from "./bundle.fixture.ts";
import { isSelected } from "./index/selection.ts";
import { isInScope } from "./project.ts";

const NOTES = {
  "bare.md": note("deploy", "project: api"),
  "blue.md": note("deploy", "project: blue/api"),
  "global.md": note("deploy"),
  "red.md": note("deploy", "project: Red/API"),
  "web.md": note("deploy", "project: red/web"),
};

test.each([
  ["red/api", ["/bare.md", "/global.md", "/red.md"]],
  ["blue/api", ["/bare.md", "/blue.md", "/global.md"]],
  ["api", ["/bare.md", "/global.md"]],
  [undefined, ["/global.md"]],
])("searches, listings and drafts keep the same notes for the project %s", async (project, paths) => {
  await using kb = open(NOTES);
  const selection = { project, onlyProject: true };
  const all = await kb.find();
  const pathsOf = (entries) => entries.map(({ path }) => path);
  expect((await found(kb, "deploy", selection)).sort()).toEqual(paths);
  expect(pathsOf(await kb.find(selection))).toEqual(paths);
  expect(pathsOf(all.filter((entry) => isSelected(entry, selection)))).toEqual(paths);
  expect(pathsOf(all.filter((entry) => isInScope(entry, project)))).toEqual(paths);
});

test("a bare name that a person types matches every owner's project, and by itself only favours", async () => {
  await using kb = open(NOTES);
  const favoured = await found(kb, "deploy", { project: "api" });
  expect(favoured).toHaveLength(5);
  expect(favoured.slice(0, 3).sort()).toEqual(["/bare.md", "/blue.md", "/red.md"]);
  const kept = await found(kb, "deploy", { project: "api", onlyProject: true, anyOwner: true });
  expect(kept.sort()).toEqual(["/bare.md", "/blue.md", "/global.md", "/red.md"]);
});
