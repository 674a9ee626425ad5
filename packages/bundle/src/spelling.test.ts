import { expect, spyOn, test } from "bun:test";
import * as fs from "node:fs";
import { everyByte, snapshot } from "../../../test/support/scratch.ts";
import { commitDraft, draftOf, found, note, open, put, textAt } from "./bundle.fixture.ts";
import { undo } from "./changes/undo.ts";
import { purge } from "./forgetting/index.ts";

/** Until it is disposed of, paths under `root` are looked up without regard to case, as on macOS. */
function ignoreCase(root) {
  const { readdirSync } = fs;
  const stored = (folder, name) => {
    try {
      return readdirSync(folder).find((other) => other.toLowerCase() === name.toLowerCase()) ?? name;
    } catch {
      return name;
    }
  };
  const resolve = (path) => {
    if (typeof path !== "string" || !path.startsWith(`${root}/`)) return path;
    const names = path.slice(root.length + 1).split("/");
    return names.reduce((folder, name) => `${folder}/${stored(folder, name)}`, root);
  };
  const spies = new DisposableStack();
  for (const name of ["lstatSync", "statSync", "existsSync", "readFileSync", "readdirSync", "mkdirSync", "openSync"]) {
    const real = Reflect.get(fs, name);
    spies.use(spyOn(fs, name).mockImplementation((path, ...rest) => real(resolve(path), ...rest)));
  }
  return spies;
}

test("where case is ignored, each part of a path takes its spelling on disk, so forgetting leaves nothing", async () => {
  await using kb = open({ "People/b.md": note("berry") });
  using _ = ignoreCase(kb.root);
  expect((await put(kb, { "/people/a.md": note("quokka") })).files[0].path).toBe("/People/a.md");
  expect(await found(kb, "quokka")).toEqual(["/People/a.md"]);
  expect(kb.read("/PEOPLE/A.md").path).toBe("/People/a.md");
  await purge(kb, "/people/A.md");
  expect(everyByte(kb.root)).not.toContain("quokka");
});

test("where case is ignored, a.md is renamed to A.md with its links, and back by undo", async () => {
  await using kb = open({ "a.md": note("apple"), "b.md": note("[a](/a.md)") });
  using _ = ignoreCase(kb.root);
  const draft = draftOf(kb, "/a.md");
  await expect(draft.move("/a.md", "/B.md", "Rename")).rejects.toThrow("/b.md exists");
  await draft.move("/a.md", "/A.md", "Rename");
  const { id } = await commitDraft(kb, draft);
  expect(Object.keys(snapshot(kb.root))).toEqual(["/A.md", "/b.md", "/index.md", "/log.md"]);
  expect(textAt(kb, "/b.md")).toContain("(/A.md)");
  expect(await found(kb, "apple")).toEqual(["/A.md"]);
  await undo(kb, id, "test/1");
  expect(snapshot(kb.root)["/a.md"]).toBe(note("apple"));
  expect(await found(kb, "apple")).toEqual(["/a.md"]);
});
