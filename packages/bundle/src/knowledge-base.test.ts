import { describe, expect, test } from "bun:test";
import { chmodSync, mkdirSync, readdirSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { scratch, snapshot } from "../../../test/support/scratch.ts";
import { changeOf, found, note, open, put, textAt } from "./bundle.fixture.ts";

describe("files as people keep them", () => {
  test("every encoding and every loose frontmatter is searchable, and reading changes nothing", async () => {
    const files = {
      "crlf.md": `\uFEFF${note("crème", "tags: [x]").replaceAll("\n", "\r\n").trimEnd()}`,
      "utf16.md": Buffer.from(`\uFEFF${note("crème", "tags: [x]")}`, "utf16le"),
      "latin1.md": Buffer.from(note("crème", "tags: [x]"), "latin1"),
      "broken.md": note("crème", "title: Fix: the thing\ntags: [x]"),
      "types.md": "---\ntype: [Fact, Other]\ntags: x, y\n---\ncrème",
      "NOTE.MD": "---\ntype: Fact\nTags: [X]\n---\n---\ncrème",
      "plain.md": "crème",
      "script.md": "---js\n{ type: process.exit(3) }\n---\ncrème",
    };
    await using kb = open(files);
    const before = snapshot(kb.root);
    expect(await found(kb, "creme")).toHaveLength(8);
    expect(await found(kb, "creme", { type: "fact", tags: ["x"] })).toHaveLength(6);
    expect(await found(kb, "creme", { type: "Other" })).toEqual(["/types.md"]);
    expect((await kb.inventory()).problems.map(({ path, line, severity }) => `${path}:${line} ${severity}`)).toEqual([
      "/broken.md:3 error",
      "/plain.md:1 error",
      "/script.md:1 error",
      "/types.md:2 error",
      "/NOTE.MD:3 warning",
      "/latin1.md:1 warning",
      "/types.md:3 warning",
    ]);
    expect((await kb.problems()).filter((problem) => "kind" in problem)).toMatchObject([
      { path: "/plain.md", kind: "untyped" },
      { path: "/latin1.md", kind: "windows-1252" },
    ]);
    expect(snapshot(kb.root)).toEqual(before);
  });

  test("every kind of link is in the graph, but none in code", async () => {
    const targets = ["rel", "anchor", "two words", "an gled", "titled", "ref", "wiki", "aliased"];
    const hub = `[a](../t/rel.md) [b](/t/anchor.md#x) [c](/t/two%20words.md) [d](</t/an gled.md>) [e](/t/titled.md "T")
[f][r] [[Wiki]] [[aliased|other]] \`[g](/t/code.md)\` [h](/t/gone.md) ![[picture.png]] [i](../index.md)\n\n[r]: /t/ref.md`;
    const files = Object.fromEntries([...targets, "code"].map((name) => [`t/${name}.md`, note("x")]));
    await using kb = open({ ...files, "h/hub.md": note(hub) });
    expect(await kb.inventory()).toMatchObject({
      links: 8,
      orphans: ["/t/code.md"],
      brokenLinks: [{ target: "/t/gone.md" }],
    });
  });

  test.each(["two words", "café".normalize("NFC"), "café".normalize("NFD"), "鍵長", "a (b", "c#1", "50%20"])(
    "a file named %j is read, linked and listed",
    async (name) => {
      await using kb = open({ [`${name}.md`]: note("x") });
      const other = name.normalize(name === name.normalize("NFC") ? "NFD" : "NFC");
      expect(kb.read(other).path).toBe(`/${name}.md`);
      await put(kb, { [`/${other}.md`]: note("y"), "/from.md": note(`[x](<${encodeURIComponent(other)}.md>)`) });
      await put(kb, { [`/${name}.md`]: note("y", "description: New") });
      expect(await kb.inventory()).toMatchObject({ concepts: 2, links: 1, brokenLinks: [] });
      const listed = [...textAt(kb, "/index.md").matchAll(/\]\((\S+)\)/g)].map(([, href]) => decodeURIComponent(href));
      expect(listed.sort()).toEqual([`${name}.md`, "from.md"].sort());
    },
  );

  test("an Obsidian vault is a bundle as it is", async () => {
    await using kb = open({
      ".obsidian/workspace.md": "hidden",
      ".trash/Old.md": "hidden",
      "Daily/2026-01-01.md": "Met about [[Project X#Goals|the project]] and [[Notes]]. ![[shot.png]]",
      "Daily/Notes.md": "near",
      "Notes.md": "far",
      "Index.md": "my zebra",
      "inbox/Trip.md": "---\nWhere: Oslo\n---\nmine",
      "Work/Project X.md": '---\naliases: [Skunkworks]\ntags:\n  - area/billing\nup: "[[Notes]]"\n---\n# Goals',
    });
    expect((await kb.links()).map(({ from, to }) => `${from} ${to}`)).toEqual([
      "/Daily/2026-01-01.md /Daily/Notes.md",
      "/Daily/2026-01-01.md /Work/Project X.md",
      "/Work/Project X.md /Notes.md",
    ]);
    expect(await found(kb, "skunkworks", { tags: ["#area"] })).toEqual(["/Work/Project X.md"]);
    expect(await found(kb, "hidden")).toEqual([]);
    expect((await found(kb, "zebra oslo")).sort()).toEqual(["/Index.md", "/inbox/Trip.md"]);
    expect((await kb.inventory()).inbox).toEqual([]);
  });

  test("only the touched entry of a hand-written index changes, and the log keeps its head", async () => {
    const index =
      '---\nokf_version: "0.2"\n---\nProse.\n\n# Mine\n\n- [Zed](z.md) - my words\n- [Ay](a.md) - mine too\n';
    const log = "---\ntype: Log\n---\n\n# History\n\n## 2020-01-01\n\n- **Old** entry\n";
    await using kb = open(
      { "index.md": index, "log.md": log, "a.md": note("a"), "z.md": note("z") },
      { now: () => new Date("2026-03-04") },
    );
    await put(kb, { "/z.md": note("new body"), "/a.md": note("a", "title: Renamed") }, "costs $' more\nand more");
    expect(textAt(kb, "/index.md")).toBe(index.replace("[Ay](a.md) - mine too", "[Renamed](a.md)"));
    const entry = "**Update** [z](/z.md), [Renamed](/a.md): costs $' more and more";
    const kept = "**Update** The index entry of `/a.md` was: Ay - mine too";
    expect(textAt(kb, "/log.md")).toBe(log.replace("## ", () => `## 2026-03-04\n\n- ${entry}\n- ${kept}\n\n## `));
    expect(kb.log().map(({ text }) => text)).toEqual([entry, kept, "**Old** entry"]);
  });

  test("a file keeps its mode", async () => {
    await using kb = open({ "a.md": note("a") });
    chmodSync(`${kb.root}/a.md`, 0o600);
    await put(kb, { "/a.md": note("b") });
    expect(statSync(`${kb.root}/a.md`).mode & 0o777).toBe(0o600);
  });
});

describe("the sandbox", () => {
  test("nothing is read or written outside, and a bad link breaks nothing else", async () => {
    const outside = scratch({ "secret.md": note("secret"), "log.md": "theirs" });
    await using kb = open({ "a.md": note("inside") });
    const links = {
      "out.md": `${outside}/secret.md`,
      outdir: outside,
      "dangling.md": `${outside}/none.md`,
      "loop.md": "loop.md",
    };
    for (const [name, target] of Object.entries({
      ...links,
      self: ".",
      "alias.md": "a.md",
      "log.md": `${outside}/log.md`,
    })) {
      symlinkSync(target, `${kb.root}/${name}`);
    }
    const refused = [
      "/out.md",
      "/outdir/secret.md",
      "/outdir/new.md",
      "/dangling.md",
      "/loop.md",
      "/../x.md",
      "/a/../../x.md",
    ];
    for (const path of [
      ...refused,
      "/.hidden/a.md",
      "/.git/config",
      "/index.md",
      "/a/log.md",
      "/a\0.md",
      `/${"x".repeat(300)}.md`,
    ]) {
      expect(() => kb.read(path)).toThrow(/bundle|concept|link|character|too long/);
      const edits = [{ path, before: null, after: Buffer.from("x") }];
      await expect(kb.commit({ actor: "t/1", summary: "s", edits })).rejects.toThrow(
        /bundle|itself|link|character|too long/,
      );
    }
    expect(await found(kb, "secret inside")).toEqual(["/a.md"]);
    expect((await kb.inventory()).problems.map(({ path }) => path)).toEqual([
      "/dangling.md",
      "/log.md",
      "/loop.md",
      "/out.md",
      "/outdir",
    ]);
    await put(kb, { "/self/alias.md": note("through the link") });
    expect(textAt(kb, "/a.md")).toContain("through the link");
    expect(snapshot(outside)).toEqual({ "/log.md": "theirs", "/secret.md": note("secret") });
  });

  test("a folder named like a concept, or a file in a folder's place, gets a clear error", async () => {
    await using kb = open({ "a.md": note("a"), file: "x" });
    mkdirSync(`${kb.root}/dir.md`);
    const write = (path) =>
      kb.commit({ actor: "t/1", summary: "s", edits: [{ path, before: null, after: Buffer.from("x") }] });
    await expect(write("/dir.md")).rejects.toThrow("is not a file");
    await expect(write("/file/b.md")).rejects.toThrow("a folder is needed");
    expect(Object.keys(snapshot(kb.root))).toEqual(["/a.md", "/file"]);
  });
});

describe("limits", () => {
  test("an oversized concept is named, and the rest of the bundle works", async () => {
    await using kb = open({ "a.md": note("small"), "huge.md": "" });
    truncateSync(`${kb.root}/huge.md`, 33 * 2 ** 20);
    expect((await kb.inventory()).problems).toMatchObject([
      { path: "/huge.md", message: expect.stringContaining("32 MiB") },
    ]);
    expect(() => kb.read("/huge.md")).toThrow("/huge.md is over the limit");
    await expect(put(kb, { "/b.md": Buffer.alloc(33 * 2 ** 20) })).rejects.toThrow("/b.md is over the limit");
    await put(kb, { "/c.md": note("small") });
    expect(await found(kb, "small")).toEqual(["/a.md", "/c.md"]);
  });

  test("state from a later release is left alone, and the bundle can still be searched", async () => {
    await using kb = open({ "a.md": note("apple"), ".librarian/format": "2\n", ".librarian/.gitignore": "*\n" });
    await expect(put(kb, { "/b.md": note("b") })).rejects.toThrow("later Librarian");
    expect(await found(kb, "apple")).toEqual(["/a.md"]);
    expect(readdirSync(`${kb.root}/.librarian`).sort()).toEqual([".gitignore", "format"]);
  });
});

describe("commits", () => {
  test("a file that has moved on refuses the whole change", async () => {
    await using kb = open({ "a.md": note("one") });
    const change = changeOf(kb, { "/b.md": note("b"), "/a.md": note("two") });
    writeFileSync(`${kb.root}/a.md`, note("by hand"));
    await expect(kb.commit(change)).rejects.toThrow("/a.md changed in the meantime");
    expect(snapshot(kb.root)).toEqual({ "/a.md": note("by hand") });
  });

  test("twenty at once all land, each with its log entry", async () => {
    await using kb = open({}, { root: `${scratch()}/not/yet` });
    expect(await found(kb, "n")).toEqual([]);
    await Promise.all(Array.from({ length: 20 }, (_, i) => put(kb, { [`/f/n${i}.md`]: note("nut") })));
    expect(kb.log()).toHaveLength(20);
    expect(textAt(kb, "/f/index.md").match(/^\* /gm)).toHaveLength(20);
    expect(await found(kb, "nut", { limit: 50 })).toHaveLength(20);
  });
});
