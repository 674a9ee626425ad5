import { describe, expect, test } from "bun:test";
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { scratch, snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { put } from "../bundle.fixture.ts";
import { KnowledgeBase } from "../index.ts";
import { approveProposal, listProposals, rollBackProposal } from "../proposals/index.ts";
import { exportBundle, fromExport, importPath, stageImport } from "./index.ts";

const note = (body) => `---\ntype: Fact\n---\n${body}\n`;
const bundle = (files = {}) => new KnowledgeBase({ root: scratch(files) });
const content = ({ root }) =>
  Object.fromEntries(Object.entries(snapshot(root)).filter(([path]) => !/\/(index|log)\.md$/.test(path)));
const v1 = (concepts, more) => ({ schemaVersion: "librarian.bundle.v1", concepts, ...more });
const apply = async (kb, staged) => approveProposal(kb, (await staged).proposal.id, "human:t");

async function exportText(kb) {
  const parts = [];
  await exportBundle(kb, (part) => parts.push(part));
  return parts.join("");
}

const fileOf = (text) => `${scratch({ "export.json": text })}/export.json`;

const AWKWARD = {
  "plain.md": note("Plain"),
  "bom.md": `\uFEFF${note("BOM").replaceAll("\n", "\r\n").trim()}`,
  "latin.md": Buffer.from(note("café"), "latin1"),
  "wide.md": Buffer.from(note("wide"), "utf16le"),
  "broken.md": "---\ntitle: Fix: the thing\n---\n",
  "empty.md": "",
  "NOTE.MD": "No frontmatter",
  "a b/é (1) #2 %3 鍵.md": note('{"path":"x"},\n\u2028'),
  "e\u0301.md": note("NFD"),
  "img/logo.png": Buffer.from([0x89, 0x50, 0, 0xff]),
  "query.sql": "select 1",
};

describe("export", () => {
  test("is plain JSON of concepts and attachments, without indexes, log or hidden files", async () => {
    const kb = bundle({ ...AWKWARD, "index.md": "#", "log.md": "#", ".traces/t.json": "{}" });
    const exported = JSON.parse(await exportText(kb));
    expect(exported.schemaVersion).toBe("librarian.bundle.v1");
    expect(exported.concepts).toHaveLength(9);
    expect(exported.concepts).toContainEqual({ path: "/plain.md", raw: note("Plain") });
    expect(exported.files).toEqual([
      { path: "/img/logo.png", raw: "iVAA/w==", encoding: "base64" },
      { path: "/query.sql", raw: "select 1" },
    ]);
  });

  test("names what it leaves out, and a replace then leaves those paths alone", async () => {
    const kb = bundle({ "a.md": note("A"), "new\nline.md": "x" });
    symlinkSync(scratch({ "secret.md": "outside" }), `${kb.root}/out`);
    const exported = JSON.parse(await exportText(kb));
    expect(exported.skipped.map(({ path }) => path).sort()).toEqual(["/new\nline.md", "/out"]);
    const { proposal } = await stageImport(bundle({ "out/mine.md": "x" }), fromExport(exported), "replace");
    expect(proposal.paths).toEqual(["/a.md"]);
  });

  test("lists hidden notes and hand-written logs as skipped, but not what Librarian wrote", async () => {
    const kb = bundle({ ".private/a.md": "x", "sailing/.draft.md": "x", "sailing/log.md": "Wind 4", ".git/HEAD": "" });
    await put(kb, { "/sailing/a.md": note("A"), "/b.md": note("B") });
    const skipped = async () => JSON.parse(await exportText(kb)).skipped.map(({ path }) => path);
    expect(await skipped()).toEqual(["/.private", "/sailing/.draft.md", "/sailing/log.md"]);
    expect(JSON.parse(await exportText(kb)).indexes).toEqual([]);
    writeFiles(kb.root, { "log.md": `${kb.readFile("/log.md")}\nMy diary.\n` });
    expect(await skipped()).toContain("/log.md");
  });

  test("brings back the prose and wording of an index, beside the entries of the bundle's own concepts", async () => {
    const indexes = { "/index.md": "# Mine\r\n\r\nProse.\r\n", "/sub/index.md": "# Fact\n\n* [b](b.md) - my words\n" };
    const exported = fileOf(await exportText(bundle({ ...indexes, "a.md": note("A"), "sub/b.md": note("B") })));
    const empty = bundle();
    await apply(empty, importPath(empty, exported));
    expect(snapshot(empty.root)).toMatchObject(indexes);
    expect((await importPath(empty, exported)).ran).toBe(false);

    const used = bundle();
    await put(used, { "/own.md": note("Own") });
    const before = snapshot(used.root);
    const { id } = await apply(used, importPath(used, exported));
    expect(snapshot(used.root)["/index.md"]).toMatch(/Prose.*own\.md/s);
    await rollBackProposal(used, id, "human:t");
    expect({ ...snapshot(used.root), "/log.md": "" }).toEqual({ ...before, "/log.md": "" });
  });

  test("of a bundle that does not exist is empty, and creates nothing", async () => {
    const kb = new KnowledgeBase({ root: `${scratch()}/none` });
    expect(JSON.parse(await exportText(kb)).concepts).toEqual([]);
    expect(existsSync(kb.root)).toBe(false);
  });
});

describe("an export imports byte for byte", () => {
  test.each([
    ["as written", (text) => text],
    ["minified", (text) => JSON.stringify(JSON.parse(text))],
    ["indented, with a BOM", (text) => `\uFEFF${JSON.stringify(JSON.parse(text), null, 2)}`],
    ["with CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["with lines joined", (text) => text.replaceAll("},\n{", "},{").replaceAll("\n]", "]")],
  ])("%s", async (_name, layout) => {
    const [from, to] = [bundle({ ...AWKWARD, "long.md": note("é".repeat(700_000)) }), bundle()];
    const staged = await importPath(to, fileOf(layout(await exportText(from))));
    expect(content(to)).toEqual({});
    expect(staged.proposal.reasons.join()).toContain("/broken.md");
    await apply(to, staged);
    expect(content(to)).toEqual(content(from));
  });

  test("whatever the bytes", async () => {
    const bytes = fc.oneof(fc.uint8Array(), fc.string({ unit: "binary" }));
    const files = (await fc.sample(bytes, { seed: 5, numRuns: 60 })).map((file, i) => [
      `${i}.${i % 2 ? "md" : "bin"}`,
      file,
    ]);
    const [from, to] = [bundle(Object.fromEntries(files)), bundle()];
    await apply(to, importPath(to, fileOf(await exportText(from))));
    expect(content(to)).toEqual(content(from));
  });
});

test("merge keeps other files, replace deletes them, and both roll back", async () => {
  const kb = bundle({ "a.md": note("old"), "b.md": note("B"), "pic.png": "x" });
  const before = content(kb);
  const concepts = [{ path: "/a.md", raw: note("new") }];
  for (const [exported, strategy, paths] of [
    [v1(concepts), "merge", ["/a.md", "/b.md", "/pic.png"]],
    [v1(concepts), "replace", ["/a.md", "/pic.png"]],
    [v1(concepts, { files: [] }), "replace", ["/a.md"]],
  ]) {
    const { id } = await apply(kb, stageImport(kb, fromExport(exported), strategy));
    expect(Object.keys(content(kb))).toEqual(paths);
    await rollBackProposal(kb, id, "human:t");
    expect(content(kb)).toEqual(before);
  }
});

test.each([
  [{ schemaVersion: "v2", concepts: [] }, "schemaVersion"],
  [null, "top level"],
  [v1([{ path: "/x.md" }]), "concepts.0.raw"],
  [v1([{ path: "/../x.md", raw: "" }]), ".."],
  [v1([], { files: [{ path: "/.git/hooks/pre-commit", raw: "" }] }), "hidden"],
  [v1([{ path: "/a/index.md", raw: "" }]), "keeps /a/index.md itself"],
  [v1([], { indexes: [{ path: "/log.md", raw: "" }] }), "is no index.md"],
  [v1([{ path: "/x.txt", raw: "" }]), ".md"],
  [v1(["/x.md", "x.md"].map((path) => ({ path, raw: "" }))), "twice"],
  [v1(["/x.md", "/x.md/y.md"].map((path) => ({ path, raw: "" }))), "both a file and a folder"],
  [v1([{ path: "/x.md", raw: "not base64!", encoding: "base64" }]), "not valid base64"],
  [v1([{ path: "/x.md", raw: "\ud800" }]), "not valid Unicode"],
])("a bad export stages nothing (%#)", async (exported, message) => {
  const kb = bundle();
  await expect(importPath(kb, fileOf(JSON.stringify(exported)))).rejects.toThrow(message);
  expect(await listProposals(kb)).toEqual([]);
});

test("an export that was cut short, a missing path and the bundle itself are refused", async () => {
  const kb = bundle(AWKWARD);
  await expect(importPath(kb, fileOf((await exportText(kb)).slice(0, -30)))).rejects.toThrow("is not JSON");
  await expect(importPath(kb, `${scratch()}/none`)).rejects.toThrow("does not exist");
  await expect(importPath(kb, kb.root)).rejects.toThrow("overlaps the bundle");
});

describe("a folder of Markdown", () => {
  const vault = () =>
    scratch({
      "Home.md": "See ![[a b.png]] and ![](img/c%20d.png).\r\n",
      "a b.png": "1",
      "img/c d.png": "2",
      "main.c": "int main;",
      "docs/index.md": "# Docs\n\nReal prose.\n",
      "list/index.md": "# List\n\n* [Home](../Home.md)\n",
      "todo/index.md": "* [Home](../Home.md)\n#todo call the bank\n",
      "keys.md": "export API_KEY=made-up-1234567\n",
      ".obsidian/x.md": "",
    });

  test("brings its notes and what they embed, loses no prose and redacts secrets", async () => {
    const kb = bundle();
    const { reasons } = await apply(kb, importPath(kb, vault(), { into: "vault" }));
    expect(content(kb)).toEqual({
      "/vault/Home.md": "See ![[a b.png]] and ![](img/c%20d.png).\r\n",
      "/vault/a b.png": "1",
      "/vault/img/c d.png": "2",
      "/vault/docs/index-imported.md": "# Docs\n\nReal prose.\n",
      "/vault/todo/index-imported.md": "* [Home](../Home.md)\n#todo call the bank\n",
      "/vault/keys.md": "export API_KEY=[REDACTED]\n",
    });
    expect(reasons.join("\n")).toMatch(/redacted in 1 file \(\/keys.md.*\/docs\/index.md.*\/main.c/s);
  });

  test("replaces only the folder that it goes into", async () => {
    const kb = bundle({ "mine.md": "x", "vault/old.md": "x" });
    await apply(kb, importPath(kb, vault(), { into: "/vault", strategy: "replace", keepSecrets: true }));
    expect(content(kb)).toMatchObject({ "/mine.md": "x", "/vault/keys.md": "export API_KEY=made-up-1234567\n" });
    expect(kb.read("/vault/old.md")).toBeNull();
  });

  test.each(['---\nokf_version: "0.2"\n---\nProse', "# Facts\r\n\r\n* [A](a.md) - About A.\r\n"])(
    "that is a bundle leaves its indexes and log behind (%#)",
    async (index) => {
      const { proposal } = await importPath(
        bundle(),
        scratch({ "index.md": index, "log.md": "Prose", "a.md": note("A") }),
      );
      expect(proposal).toMatchObject({ paths: ["/a.md"], reasons: [expect.stringContaining("/index.md, /log.md")] });
    },
  );
});

test("Hermes's memory becomes a concept an entry, and a second import brings only what is new", async () => {
  const entries = "Deploys need the VPN. See § 4.\nAsk first.\n§\n暗号の鍵長は256";
  const home = scratch({
    "config.yaml": "",
    "SOUL.md": "x",
    "memories/MEMORY.md": entries,
    "memories/MEMORY.md.lock": "",
    "memories/USER.md": "Prefers tabs",
  });
  const kb = bundle();
  const { paths } = await apply(kb, importPath(kb, home));
  expect(paths.map((path) => kb.read(path)).map(({ type, title, body }) => [type, title, body.trim()])).toEqual([
    ["Fact", "Deploys need the VPN", "Deploys need the VPN. See § 4.\nAsk first."],
    ["Fact", "暗号の鍵長は256", "暗号の鍵長は256"],
    ["Preference", "Prefers tabs", "Prefers tabs"],
  ]);
  writeFiles(kb.root, { [paths[0]]: "Edited since" });
  expect((await importPath(kb, `${home}/memories`)).ran).toBe(false);
  await expect(importPath(kb, home, { strategy: "replace" })).rejects.toThrow("Merge");
  writeFileSync(`${home}/memories/MEMORY.md`, `${entries}\r\n§\r\nNew fact`);
  expect((await importPath(kb, `${home}/memories/MEMORY.md`)).proposal.paths).toHaveLength(1);

  const notes = scratch();
  writeFiles(notes, { "MEMORY.md": "- [Topic](topic.md)", "topic.md": "x" });
  expect((await importPath(bundle(), notes)).proposal.paths).toEqual(["/MEMORY.md", "/topic.md"]);
});
