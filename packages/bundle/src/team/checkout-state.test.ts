import { expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { scratch } from "../../../../test/support/scratch.ts";
import { note } from "../bundle.fixture.ts";
import { checkoutStates, pruneCheckouts } from "./checkout-state.ts";
import { openBoth } from "./team.fixture.ts";

test("a deleted checkout loses its index at once, and its history after a month", async () => {
  const home = scratch();
  const [written, read] = [openBoth({}, {}, home), openBoth({}, {}, home)];
  const edits = [{ path: "/memory/a.md", before: null, after: Buffer.from(note("Uncommitted.")) }];
  await written.repo.commit({ actor: "librarian/test", summary: "Added", edits });
  for (const both of [written, read]) {
    await both.hits("anything");
    await both[Symbol.asyncDispose]();
  }
  for (const { root } of [written, read]) rmSync(root, { recursive: true });

  await using live = openBoth({}, {}, home);
  const roots = () => checkoutStates(home).map(({ root }) => root);
  expect(roots().sort()).toEqual([written.root, live.root].sort());
  expect(existsSync(`${written.repo.stateRoot}/.librarian/cache`)).toBe(false);
  expect(written.repo.history()).toHaveLength(1);
  pruneCheckouts(home, new Date(Date.now() + 31 * 86_400_000));
  expect(roots()).toEqual([live.root]);
});
