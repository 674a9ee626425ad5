import { expect, test } from "bun:test";
import { existsSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { scratch, snapshot } from "../../../../test/support/scratch.ts";
import { note } from "../bundle.fixture.ts";
import { undo } from "../changes/undo.ts";
import { Draft } from "../draft/draft.ts";
import { KnowledgeBase } from "../knowledge-base.ts";
import { openBoth } from "./team.fixture.ts";

async function write(kb, path, body, frontmatter = {}) {
  const draft = new Draft(kb, { access: "caller" });
  draft.write(path, { type: "Note", ...frontmatter }, body, "Wrote");
  return kb.commit(await draft.close("librarian/test", "Wrote"));
}

test("a small and a large collection score as one bundle of both does", async () => {
  const many = Object.fromEntries(
    Array.from({ length: 60 }, (_, n) => [`n${n}.md`, note(`cache ${n % 9 ? "" : "eviction"} ${"filler ".repeat(n)}`)]),
  );
  const few = { "memory/a.md": note("cache cache"), "memory/b.md": note("eviction of the cache, and more words") };
  await using both = openBoth(few, many);
  const one = new KnowledgeBase({ root: scratch({ ...many, ...few }) });
  const ranking = (hits) => hits.map(({ path, score }) => [path.replace("repo:", ""), score.toFixed(4)]);
  const expected = ranking((await one.search({ text: "cache eviction", limit: 12 })).hits);
  expect(ranking(await both.hits("cache eviction", { limit: 12 }))).toEqual(expected);
  expect(expected.flat()).toContain("/memory/b.md");
  await one.close();
});

test("a folder or another project selects one side", async () => {
  await using both = openBoth({ "memory/a.md": note("tea"), "docs/b.md": "tea" }, { "docs/c.md": note("tea") });
  const paths = async (more) => (await both.hits("tea", more)).map(({ path }) => path).sort();
  expect(await paths({ folder: "repo:/docs" })).toEqual(["repo:/docs/b.md"]);
  expect(await paths({ folder: "/docs" })).toEqual(["/docs/c.md"]);
  expect(await paths({ onlyProject: true, project: "blue/api" })).toEqual(["/docs/c.md"]);
  expect(await paths({ onlyProject: true, project: "acme/api" })).toHaveLength(3);
});

test.each([
  "---\nstatus: superseded by ADR-9\ndate: 2021-03-04\n---\n# Use Redis\n",
  "# Use Redis\n\nDate: 2021-03-04\n\n## Status\n\nAccepted\n\nSuperseded by [9](9.md)\n\n## Context\n",
  "# Use Redis\n\n* **Status:** rejected\n* **Date:** 2021-03-04\n",
])("a decision record's title, status and date count: %j", async (text) => {
  await using both = openBoth({
    "docs/1.md": text,
    "docs/2.md": "# Use Redis too\n\n## Status\n\nAccepted. Supersedes 1.\n",
  });
  const expected = { title: "Use Redis", status: "deprecated", date: expect.stringContaining("2021-03-04") };
  expect(await both.hits("redis")).toMatchObject([{ path: "repo:/docs/2.md", status: "stable" }, expected]);
  expect(both.notes.read("repo:/docs/1.md")).toMatchObject(expected);
});

test("versioned copies of a page are one hit, the current one, which names the others", async () => {
  const old = ["1.9", "1.10", "2.0"].map((version) => `versioned_docs/version-${version}/proxy.md`);
  const copies = Object.fromEntries([...old, "docs/proxy.md"].map((path) => [path, "proxy proxy"]));
  await using both = openBoth({ ...copies, "docs/other.md": "A proxy, among many other things." });
  expect(await both.hits("proxy", { limit: 2 })).toMatchObject([
    { path: "repo:/docs/proxy.md", otherVersions: old.toReversed().map((path) => `repo:/${path}`) },
    { path: "repo:/docs/other.md" },
  ]);
});

test("nothing in a checkout leads a read, a hash or a write outside its notes and docs", async () => {
  const outside = scratch({ "secret.md": note("zanzibar") });
  const cites = (resource) => note("tea", `sources: [{resource: "${resource}", content_hash: "sha256:0"}]`);
  await using both = openBoth({
    "memory/a.md": cites(`file://${outside}/secret.md`),
    "docs/ok.md": "tea",
    "src/notes.md": "zanzibar",
    ".git/config": "x",
    ".librarian/format": "99",
  });
  symlinkSync(outside, `${both.root}/memory/out`);
  symlinkSync(`${outside}/secret.md`, `${both.root}/docs/link.md`);
  symlinkSync("../src/notes.md", `${both.root}/memory/in.md`);
  expect(await both.hits("zanzibar")).toEqual([]);
  expect((await both.hits("tea")).flatMap(({ stale }) => stale)).toEqual([]);
  for (const path of ["/memory/out/secret.md", "/docs/link.md", "/memory/in.md", "/src/notes.md", "/../x.md"]) {
    expect(() => both.notes.read(`repo:${path}`)).toThrow();
  }
  for (const path of ["/memory/out/secret.md", "/../x", "/.git/config"]) {
    expect(both.repo.sources.hash(`repo:${path}`)).toBeUndefined();
  }
  const before = snapshot(both.root);
  for (const path of ["/memory/out/new.md", "/memory/in.md", "/docs/ok.md", "/src/new.md"]) {
    await expect(write(both.repo, path, "x")).rejects.toThrow();
  }
  await expect(write(both.personal, "repo:/memory/b.md", "x")).rejects.toThrow("personal bundle");
  expect([snapshot(both.root), readdirSync(outside), readdirSync(`${both.root}/.librarian`)]).toEqual([
    before,
    ["secret.md"],
    ["format"],
  ]);
});

test("a team note may link within the repository, and to nothing else", async () => {
  await using both = openBoth({ "docs/b.md": "b", "src/a.ts": "a" }, { "mine.md": note("mine") });
  for (const body of [
    "[x](/mine.md)",
    "[[mine]]",
    "[x](mine)",
    "[x](../../mine.md)",
    "[x](file:///home/ada/mine.md)",
  ]) {
    await expect(write(both.repo, "/memory/a.md", body)).rejects.toThrow("not in the repository");
  }
  await write(
    both.repo,
    "/memory/a.md",
    "[x](/docs/b.md) [[b]] [y](../src/a.ts#L1) [z](/src) [w](https://example.com)",
  );
  expect(Object.keys(snapshot(both.root))).toEqual(["/docs/b.md", "/librarian.toml", "/memory/a.md", "/src/a.ts"]);
});

const secondDisk = ["/dev/shm", "/var/tmp"].find(
  (at) => existsSync(at) && statSync(at).dev !== statSync(scratch()).dev,
);

test.if(secondDisk !== undefined)("a write and its undo work when the home is on another file system", async () => {
  const home = mkdtempSync(`${secondDisk}/librarian-`);
  try {
    await using both = openBoth({ "memory/a.md": note("old") }, {}, home);
    const before = snapshot(both.root);
    const changes = [await write(both.repo, "/memory/a.md", "new"), await write(both.repo, "/memory/b.md", "b")];
    expect(both.repo.read("/memory/a.md").body).toContain("new");
    for (const { id } of changes) await undo(both.repo, id, "human:ada");
    expect(snapshot(both.root)).toEqual(before);
  } finally {
    rmSync(home, { recursive: true });
  }
});
