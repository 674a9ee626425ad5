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
  expect(names()).toEqual(["storefront", "storefront", "storefront"]);
  expect([projectOf(top), projectOf(`${main}/src`, main)]).toEqual([undefined, undefined]);
});
