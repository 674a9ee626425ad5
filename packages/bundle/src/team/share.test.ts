import { expect, test } from "bun:test";
import { snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { note } from "../bundle.fixture.ts";
import { share } from "./share.ts";
import { openBoth } from "./team.fixture.ts";

test("a note that links to a personal one is refused, and nothing moves", async () => {
  await using both = openBoth({}, { "a.md": note("[B](/b.md)"), "b.md": note("private") });
  await expect(share(both.personal, both.repo, ["/a.md"], "librarian/test")).rejects.toThrow("personal note /b.md");
  expect(Object.keys(snapshot(both.root))).toEqual(["/librarian.toml"]);
  expect(both.personal.read("/a.md")).not.toBeNull();
});

test("links follow the shared notes, sources become relative, and what is personal stays behind", async () => {
  await using both = openBoth({ Makefile: "all:\n" });
  const resource = `file://${both.root}/Makefile`;
  const source = `sources: [{resource: "${resource}", content_hash: "${both.personal.sources.hash(resource)}"}]`;
  const own = `project: acme/api\npinned: true\nverified: [{by: "human:root", at: 2026-01-01T00:00:00Z}]`;
  writeFiles(both.personal.root, {
    "a.md": note("[B](x/b.md#Top)", `${own}\n${source}`),
    "x/b.md": note("Shared too."),
    "c.md": note("[A](/a.md) and [[b]]"),
  });
  const { warnings } = await share(both.personal, both.repo, ["/a.md", "/x/b"], "librarian/test");
  const shared = both.notes.read("repo:/memory/a.md");
  expect(shared.text).toMatch(/repo:\/Makefile.*\[B\]\(\/memory\/x\/b\.md#Top\)/s);
  expect(shared.text).not.toMatch(/root|pinned|project|file:/);
  expect(both.notes.staleness(shared)).toEqual([]);
  expect(both.personal.read("/a.md")).toBeNull();
  expect(both.personal.read("/c.md").body).toContain("[A](repo:/memory/a.md)");
  expect(warnings).toEqual([expect.stringContaining("/c.md still names b")]);
});
