import { expect, test } from "bun:test";
import { scratch } from "../../../test/support/scratch.ts";
import { git } from "../../bundle/src/git/git.fixture.ts";
import { projectOf } from "./project.ts";

test("a repository has one name in all its folders and worktrees", () => {
  const top = scratch({ "shop/src/a.txt": "a" });
  const main = `${top}/shop`;
  for (const args of [["init"], ["add", "."], ["commit", "-m", "a"], ["worktree", "add", "../fix"]]) git(main, ...args);
  const names = () => [main, `${main}/src`, `${top}/fix/src`].map((folder) => projectOf(folder));
  expect(names()).toEqual(["shop", "shop", "shop"]);
  git(main, "remote", "add", "origin", "https://user:pass@example.com/team/storefront.git");
  expect(names()).toEqual(["team/storefront", "team/storefront", "team/storefront"]);
  expect([projectOf(top), projectOf(`${main}/src`, main)]).toEqual([undefined, undefined]);
});

test.each([
  ["git@example.com:red/api.git", "red/api"],
  ["ssh://git@example.com:2222/blue/api.git/", "blue/api"],
  ["https://example.com/company/red/api?ref=main", "red/api"],
  ["https://example.com/company/red/_git/api", "red/api"],
  ["https://user:pass@example.com/api.git", "api"],
  ["example.com:api.git", "api"],
  ["/srv/red/api/.git", "red/api"],
  ["../api.git", "api"],
])("the remote %s names the project %s", (url, name) => {
  expect(projectOf(scratch({ ".git/config": `[remote "origin"]\r\n\turl = ${url}\r\n` }))).toBe(name);
});
