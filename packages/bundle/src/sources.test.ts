import { expect, test } from "bun:test";
import { rmSync, writeFileSync } from "node:fs";
import { scratch } from "../../../test/support/scratch.ts";
import { commitDraft, draftOf, note, open, put } from "./bundle.fixture.ts";

const book = (one, two, fields = "") => note(`## Page 1\n\n${one}\n\n## Page 2\n\n${two}`, fields);

async function cite(kb, path, resource) {
  const draft = draftOf(kb);
  draft.write(path, { type: "Fact", sources: [{ resource }] }, "derived", "s");
  await commitDraft(kb, draft);
}

test("a concept is possibly stale once its source, or the one heading that it cites, changes or goes", async () => {
  await using kb = open({ "src.md": book("a", "b") });
  await cite(kb, "/whole.md", "/src.md");
  await cite(kb, "/f/page.md", "../src.md#Page 2");
  await put(kb, { "/src.md": book("a", "b", "tags: [new]").replaceAll("\n", "\r\n") });
  expect(await kb.stale()).toEqual([]);
  await put(kb, { "/src.md": book("changed", "b") });
  expect(await kb.stale()).toEqual([{ path: "/whole.md", reasons: ["its source /src.md has changed"] }]);
  await put(kb, { "/src.md": note("no pages") });
  const { hits } = await kb.search({ text: "derived", limit: 5, folder: "/f" });
  expect(hits[0].stale).toEqual(["its source ../src.md#Page 2 is gone"]);
});

test("writing the entry again records the source as it is now", async () => {
  await using kb = open({ "src.md": note("a") });
  await cite(kb, "/fact.md", "/src.md");
  await put(kb, { "/src.md": note("b") });
  const edit = async (patch) => {
    const draft = draftOf(kb, "/fact.md");
    draft.patch("/fact.md", patch, "s");
    await commitDraft(kb, draft);
    return kb.staleness(kb.read("/fact.md")).length;
  };
  expect(await edit({ append: "unrelated" })).toBe(1);
  expect(await edit({ frontmatter: { sources: [{ resource: "/src.md" }] } })).toBe(0);
});

test("a local file is followed only where a caller has cited it", async () => {
  const file = `${scratch({ "config.toml": "a = 1" })}/config.toml`;
  const resource = `file://${file}`;
  await using kb = open();
  await cite(kb, "/probe.md", resource);
  expect(kb.read("/probe.md").frontmatter.sources).toEqual([{ resource }]);
  await put(kb, {
    "/told.md": note("x", `sources: [{resource: "${resource}", content_hash: "${kb.sources.hash(resource)}"}]`),
  });
  await cite(kb, "/fact.md", resource);
  expect(await kb.stale()).toEqual([]);
  writeFileSync(file, "a = 2");
  expect((await kb.stale()).map(({ path }) => path)).toEqual(["/fact.md", "/told.md"]);
  rmSync(file);
  expect(kb.staleness(kb.read("/fact.md"))).toEqual([`its source ${resource} is gone`]);
});

test("a hash that a worker makes up for a local file is dropped, so staleness says nothing about the file", async () => {
  const resource = `file://${scratch({ "pin.txt": "1234" })}/pin.txt`;
  await using kb = open();
  const draft = draftOf(kb);
  draft.write("/guess.md", { type: "Fact", sources: [{ resource, content_hash: "sha256:0" }] }, "A guess", "s");
  await commitDraft(kb, draft);
  expect(kb.read("/guess.md").frontmatter.sources).toEqual([{ resource }]);
  expect(await kb.stale()).toEqual([]);
});
