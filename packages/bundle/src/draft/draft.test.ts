import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { snapshot } from "../../../../test/support/scratch.ts";
import { commitDraft, draftOf, found, note, open, put, textAt } from "../bundle.fixture.ts";
import { Draft } from "./draft.ts";

const now = () => new Date("2026-03-04T05:06:07Z");
const STAMP = "generated: {by: test/1, at: 2026-03-04T05:06:07Z}";

test("its author sees a draft laid over the bundle, and nobody else does", async () => {
  await using kb = open({ "a.md": note("apple [b](/b.md)"), "b.md": note("berry"), "lone.md": note("x") });
  const before = snapshot(kb.root);
  const draft = draftOf(kb, "/b.md");
  draft.write("/c.md", { type: "Fact" }, "berry [lone](/lone.md)", "New");
  draft.delete("/b.md", "Gone");
  expect((await draft.search({ text: "berry", limit: 5 })).map(({ path }) => path)).toEqual(["/c.md"]);
  expect(await draft.list()).toEqual(["/a.md", "/c.md", "/lone.md"]);
  expect(await draft.lint()).toMatchObject({ orphans: [], brokenLinks: [{ from: "/a.md", target: "/b.md" }] });
  expect(await found(kb, "berry")).toEqual(["/b.md"]);
  expect(snapshot(kb.root)).toEqual(before);
});

test("a patch of the body, then a new tag, leave every other line its bytes", async () => {
  const head = "---\n# mine\ntype: Fact\nzip: 01234\nv: 1.10\nat: 12:30\ndue: 2026-06-29 # keep\n";
  await using kb = open({ "a.md": `${head}tags: [a]\n---\nOld\n` }, { now });
  const draft = draftOf(kb, "/a.md");
  draft.patch("/a.md", { body: "New" }, "s");
  draft.patch("/a.md", { frontmatter: { tags: ["a", "b"] } }, "s");
  await commitDraft(kb, draft);
  expect(textAt(kb, "/a.md")).toBe(`${head}tags: [a, b]\n${STAMP}\n---\nNew\n`);
});

test.each([
  ["a BOM and CRLF", (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
])("an edit keeps %s, and a missing final newline", async (_name, save) => {
  await using kb = open({ "a.md": save("---\ntype: Fact\n---\ncafé one") }, { now });
  const draft = draftOf(kb);
  draft.patch("/a.md", { text: { old: "one", new: "crème\ntwo" } }, "s");
  await commitDraft(kb, draft);
  expect(readFileSync(`${kb.root}/a.md`)).toEqual(save(`---\ntype: Fact\n${STAMP}\n---\ncafé crème\ntwo`));
});

test("a plain Markdown file stays plain", async () => {
  await using kb = open({ "a.md": "Hello\n" });
  const draft = draftOf(kb);
  draft.patch("/a.md", { append: "World" }, "s");
  await commitDraft(kb, draft);
  expect(textAt(kb, "/a.md")).toBe("Hello\n\nWorld\n");
});

describe("refusals", () => {
  const files = {
    "a.md": note("a", "verified: {by: human:x, at: 2026-03-04T05:06:07Z}"),
    "plain.md": "plain",
    "book.md": "---\ntype: Book Text\n---\nb",
  };
  const forged = "verified: {by: human:x, at: 2099-01-01T00:00:00Z}";

  test.each([
    ["no type", [], (d) => d.write("/n.md", { title: "x" }, "x", "s"), "No `type`"],
    ["removing the type", ["/a.md"], (d) => d.patch("/a.md", { frontmatter: { type: null } }, "s"), "No `type`"],
    ["a review by text", [], (d) => d.patch("/a.md", { text: { old: "2026", new: "2099" } }, "s"), "`verified`"],
    ["a review by body", ["/plain.md"], (d) => d.patch("/plain.md", { body: note("x", forged) }, "s"), "`verified`"],
    ["a book", ["/book.md"], (d) => d.patch("/book.md", { frontmatter: { type: "Fact" } }, "s"), "Book Text"],
    ["a playbook's type", [], (d) => d.write("/x.md", { type: "mcp note" }, "x", "s"), "librarian_*"],
    ["a review by a worker", [], (d) => d.verify("/a.md", "human:x"), "Only a person"],
    ["a worker's whole text", [], (d) => d.saveEditorText("/a.md", note("x", forged), "s"), "Only a person"],
    ["a move onto a concept", [], (d) => d.move("/a.md", "/plain.md", "s"), "exists"],
  ])("%s", async (_name, read, act, message) => {
    await using kb = open(files);
    const draft = draftOf(kb, ...read);
    await expect((async () => act(draft))()).rejects.toThrow(message);
    expect((await draft.close("t/1", "s")).edits).toEqual([]);
  });

  test("a read-only run writes nothing, and a proposal may change a book", async () => {
    await using kb = open(files);
    expect(() => new Draft(kb, { access: "read" }).write("/n.md", { type: "A" }, "", "s")).toThrow("read-only");
    expect(new Draft(kb, { access: "proposal" }).patch("/book.md", { append: "x" }, "s")).toBe("/book.md");
  });

  test("`verified` from a worker is dropped, and an edit ends a review even in the same second", async () => {
    await using kb = open(files, { now });
    const draft = draftOf(kb, "/a.md");
    const fields = { type: "Fact", Verified: { by: "human:y", at: "2099-01-01T00:00:00Z" } };
    draft.write("/a.md", fields, "changed", "s");
    draft.write("/new.md", fields, "new", "s");
    expect(kb.read("/a.md").trust).toBe("human-reviewed");
    await commitDraft(kb, draft);
    expect([kb.read("/a.md").trust, kb.read("/new.md").trust]).toEqual(["unverified", "unverified"]);
  });
});

describe("two drafts of one concept", () => {
  const start = { "a.md": note("one\n\ntwo\n\nthree", "generated: {by: a/1, at: 2020-01-01T00:00:00Z}") };
  async function race(first, second) {
    let seconds = 0;
    await using kb = open(start, { now: () => new Date(1e12 + 1000 * seconds++) });
    const drafts = [first, second].map((patch) => {
      const draft = draftOf(kb, "/a.md");
      draft.patch("/a.md", patch, "s");
      return draft;
    });
    await commitDraft(kb, drafts[0]);
    const error = await commitDraft(kb, drafts[1]).then(
      () => undefined,
      (failure) => failure.message,
    );
    return { error, ...kb.read("/a.md") };
  }

  test("merge when they do not overlap, whatever `generated` says", async () => {
    const merged = await race(
      { text: { old: "one", new: "1" } },
      { text: { old: "three", new: "3" }, frontmatter: { tags: ["t"] } },
    );
    expect(merged).toMatchObject({ error: undefined, body: "\n1\n\ntwo\n\n3\n", tags: ["t"], problems: [] });
  });

  test("never end with the last writer winning", async () => {
    const refused = await race({ text: { old: "two", new: "2" } }, { text: { old: "two", new: "II" } });
    expect(refused).toMatchObject({
      error: expect.stringContaining("changed in the meantime"),
      body: "\none\n\n2\n\nthree\n",
    });
  });

  test("do not merge a deletion with an edit", async () => {
    await using kb = open(start);
    const draft = draftOf(kb, "/a.md");
    draft.delete("/a.md", "s");
    await put(kb, { "/a.md": note("newer") });
    await expect(commitDraft(kb, draft)).rejects.toThrow("changed in the meantime");
  });
});

test("a note whose secret no other concept holds is not deleted, unless by a person", async () => {
  await using kb = open({ "inbox/a.md": note("password: hunter22") });
  expect(() => new Draft(kb, { access: "write" }).delete("/inbox/a.md", "Filed")).toThrow("Only /inbox/a.md holds");
  expect(new Draft(kb, { access: "person" }).delete("/inbox/a.md", "Gone")).toBe("/inbox/a.md");
});
