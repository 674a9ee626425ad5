import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { Eraser } from "@librarian/bundle/forgetting";
import { share } from "@librarian/bundle/team";
import { scratch } from "../../../../test/support/scratch.ts";
import { note } from "../../../bundle/src/bundle.fixture.ts";
import { openBoth } from "../../../bundle/src/team/team.fixture.ts";
import { forget, forgetText } from "../forget.ts";

const holders = (folder, word) =>
  [...new Bun.Glob("**").scanSync({ cwd: folder, dot: true, absolute: true })].filter(
    (file) => !file.endsWith("lock") && readFileSync(file).includes(word),
  );

async function afterSharing() {
  const home = scratch();
  const both = openBoth({}, { "pet.md": note("Ada keeps a quokka."), "port.md": note("Staging is on 8443.") }, home);
  await share(both.personal, both.repo, ["/pet.md", "/port.md"], "librarian/test");
  expect(holders(home, "quokka")).not.toEqual([]);
  return { ...both, home };
}

test("a shared note is forgotten in the checkout's history and index, and its file there is named", async () => {
  await using both = await afterSharing();
  const { text } = await forget(both.personal, "/pet.md");
  expect(text).toContain(`${both.root}/memory/pet.md`);
  expect(holders(both.home, "quokka")).toEqual([]);
  expect(both.repo.history()).toMatchObject([{ summary: "(forgotten)", files: [{ path: "/memory/port.md" }] }]);
  expect((await both.hits("staging"))[0].path).toBe("repo:/memory/port.md");
});

test("a text is forgotten in the checkout's history and index, and the files that hold it are named", async () => {
  await using both = await afterSharing();
  const eraser = new Eraser("keeps a quokka");
  expect((await forgetText(both.personal, eraser)).teamFiles).toEqual([`${both.root}/memory/pet.md`]);
  expect(holders(both.home, "quokka")).toEqual([]);
  expect((await forgetText(both.personal, eraser)).text).not.toContain("No note");
  rmSync(`${both.root}/memory/pet.md`);
  expect((await forgetText(both.personal, eraser)).text).not.toContain("checkout");
});

test("a deleted checkout's history is purged too", async () => {
  await using both = await afterSharing();
  rmSync(both.root, { recursive: true });
  expect(await forget(both.personal, "/pet.md")).toMatchObject({ teamFiles: [], warnings: [] });
  expect(holders(both.home, "quokka")).toEqual([]);
});

test("a team note's own path is refused, with the remedy", async () => {
  await using both = openBoth();
  await expect(forget(both.personal, "repo:/memory/a.md")).rejects.toThrow("forget --text");
});
