import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { commitDraft, draftOf, note, open } from "../bundle.fixture.ts";
import { Draft } from "./draft.ts";

const ignoresCase = existsSync(import.meta.path.toUpperCase());

test.skipIf(ignoresCase)("a new or moved note cannot differ only in case from a file in its folder", async () => {
  await using kb = open({ "ops/deploy.md": note("x"), "a.md": note("y") });
  const draft = new Draft(kb, { access: "person" });
  const clash = "/ops/DEPLOY.md differs only in case from /ops/deploy.md";
  expect(() => draft.write("/ops/DEPLOY.md", { type: "Fact" }, "z", "s")).toThrow(clash);
  expect(() => draft.createFromEditor("/ops/DEPLOY.md", note("z"), "s")).toThrow(clash);
  await expect(draft.move("/a.md", "/ops/DEPLOY.md", "s")).rejects.toThrow(clash);
  expect(draft.written).toEqual([]);
});

test("two new notes of one draft cannot differ only in case, unless they are in different folders", async () => {
  await using kb = open({});
  const draft = draftOf(kb);
  draft.write("/new/été.md", { type: "Fact" }, "x", "s");
  expect(() => draft.write("/new/ÉTÉ.md", { type: "Fact" }, "y", "s")).toThrow("only in case from /new/été.md");
  expect(draft.write("/ÉTÉ.md", { type: "Fact" }, "y", "s")).toBe("/ÉTÉ.md");
});

test("a note can change the case of its own name", async () => {
  await using kb = open({ "deploy.md": note("x") });
  const draft = draftOf(kb);
  await draft.move("/deploy.md", "/DEPLOY.md", "s");
  await commitDraft(kb, draft);
  expect((await kb.find()).map(({ path }) => path)).toEqual(["/DEPLOY.md"]);
});
