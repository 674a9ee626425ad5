import { afterEach, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { writeFiles } from "../../../test/support/scratch.ts";
import { commitDraft, draftOf, found, note, open, put, textAt } from "./bundle.fixture.ts";
import { Draft } from "./draft/draft.ts";
import { printHits } from "./print/hits.ts";

const hits = async (kb, text) => printHits((await kb.search({ text, limit: 5 })).hits, text, 200);
const problems = async (kb) => (await kb.problems()).map(({ path, line, message }) => `${path}:${line} ${message}`);
const zone = process.env.TZ ?? "UTC";
afterEach(() => {
  process.env.TZ = zone;
});

test.each([
  ["Windows-1251", Buffer.from(note("quokka \xcf\xf0\xe8\xe2\xe5\xf2"), "latin1")],
  ["UTF-8 with a stray byte", Buffer.concat([Buffer.from(note("quokka мир")), Buffer.of(0xe9)])],
  ["UTF-16 without a mark", Buffer.from(note("quokka"), "utf16le")],
])("Cyrillic is not added to a note in %s, and its hits and status give the remedy", async (_name, bytes) => {
  await using kb = open({ "quokka.md": bytes });
  expect(() => draftOf(kb).patch("/quokka.md", { append: "мир" }, "s")).toThrow(/quokka\.md.*Save the file as UTF-8/);
  expect(await hits(kb, "quokka")).toContain("read as Windows-1252: save it as UTF-8");
  expect(await problems(kb)).toContainEqual(expect.stringContaining("Save it as UTF-8"));
});

test("a log or an index that cannot hold an entry keeps its bytes, and the change is made", async () => {
  const files = { "log.md": Buffer.from("# Café\n", "latin1"), "index.md": Buffer.from("# Café\n", "latin1") };
  await using kb = open(files);
  await put(kb, { "/мир.md": note("мир") });
  expect(kb.read("/мир.md").body.trim()).toBe("мир");
  for (const [name, bytes] of Object.entries(files)) expect(readFileSync(`${kb.root}/${name}`)).toEqual(bytes);
  expect(await problems(kb)).toEqual(Array(2).fill(expect.stringContaining("may miss new entries")));
});

test.each([
  "a (conflicted copy 2026-03-01).md",
  "a (laptop's conflicted copy 2026-03-01 (1)).md",
  "a.sync-conflict-20260301-120000-ABCDEFG.md",
])("%s is a conflict, and ranks below its original", async (name) => {
  await using kb = open({ "a.md": note("The quokka lives on an island."), [name]: note("quokka quokka") });
  expect((await kb.inventory()).conflicts).toEqual([`/${name}`]);
  expect(await found(kb, "quokka")).toEqual(["/a.md", `/${name}`]);
});

test("Git's conflict markers are a conflict, marked in hits, unless they are an example in code", async () => {
  const markers = "<<<<<<< HEAD\nport 80\n=======\nport 81\n>>>>>>> theirs";
  await using kb = open({ "a.md": note(markers), "git.md": note(`\`\`\`\n${markers}\n\`\`\``) });
  expect((await kb.inventory()).conflicts).toEqual(["/a.md"]);
  expect(await problems(kb)).toEqual([expect.stringContaining("/a.md:5 It holds Git's conflict markers")]);
  expect((await hits(kb, "port")).match(/unresolved Git conflict/g)).toHaveLength(1);
});

test("frontmatter in a folder's index, and a log heading that is no day, are reported", async () => {
  await using kb = open({
    "sub/a.md": note("a"),
    "index.md": '---\nokf_version: "0.2"\n---\n',
    "sub/index.md": "---\ntitle: Sub\n---\n",
    "log.md": "---\ntype: Log\n---\n## 2026-03-04\n## March 3rd\n",
  });
  expect(await problems(kb)).toEqual([
    expect.stringMatching(/^\/log.md:5/),
    expect.stringMatching(/^\/sub\/index.md:1/),
  ]);
});

test.each([
  ["Pacific/Kiritimati", "2026-03-02"],
  ["America/Los_Angeles", "2026-03-01"],
])("in %s the log and hits give the local day, and the stamp stays an instant", async (timeZone, day) => {
  process.env.TZ = timeZone;
  const now = () => new Date("2026-03-01T12:00:00Z");
  await using kb = open({ "b.md": note("wombat", "timestamp: 2026-01-05") }, { now });
  const draft = draftOf(kb);
  draft.write("/a.md", { type: "Fact" }, "quokka", "New");
  await commitDraft(kb, draft);
  expect(kb.log()[0].date).toBe(day);
  expect(await hits(kb, "quokka")).toContain(day);
  expect(await hits(kb, "wombat")).toContain("2026-01-05");
  expect(textAt(kb, "/a.md")).toContain("at: 2026-03-01T12:00:00Z");
});

test("a review ends with an edit by hand, but not with a move or other line ends", async () => {
  await using kb = open({ "a.md": note("Port 80. [b](b.md)", "description: v1"), "b.md": note("b") });
  const review = new Draft(kb, { access: "person" });
  review.verify("/a.md", "human:x");
  await commitDraft(kb, review);
  const move = draftOf(kb);
  await move.move("/b.md", "/c.md", "Moved");
  await commitDraft(kb, move);
  const reviewed = textAt(kb, "/a.md");
  const trustAfter = (from, to) => {
    writeFiles(kb.root, { "a.md": reviewed.replaceAll(from, to) });
    return kb.read("/a.md").trust;
  };
  expect(reviewed).toContain("[b](c.md)");
  expect(trustAfter("\n", "\r\n")).toBe("human-reviewed");
  expect([trustAfter("Port 80", "Port 81"), trustAfter("v1", "v2")]).toEqual(["unverified", "unverified"]);
});

test("only a proposal or a person changes what an Attested Computation runs", async () => {
  const text = "---\ntype: Attested Computation\nruntime: sql\n---\n# Computation\n\n    SELECT 1\n\n# Notes\n\nOld\n";
  await using kb = open({ "c.md": text });
  const query = { text: { old: "SELECT 1", new: "SELECT 2" } };
  for (const access of ["write", "caller"]) {
    const draft = new Draft(kb, { access });
    for (const patch of [query, { frontmatter: { runtime: "dbt" } }, { frontmatter: { type: "Fact" } }]) {
      expect(() => draft.patch("/c.md", patch, "s")).toThrow("proposal");
    }
    expect(() => draft.delete("/c.md", "s")).toThrow("proposal");
    expect(() => draft.write("/new.md", { type: "Attested Computation" }, "SELECT 3", "s")).toThrow("proposal");
    expect(draft.patch("/c.md", { text: { old: "Old", new: "New" } }, "s")).toBe("/c.md");
  }
  expect(new Draft(kb, { access: "proposal" }).patch("/c.md", query, "s")).toBe("/c.md");
});

test("a person's own draft in inbox/ does not wait to be filed", async () => {
  await using kb = open({
    "inbox/toast.md": note("A toast", "status: draft"),
    "inbox/n.md": "---\ntype: Inbox Note\n---\nx",
  });
  expect((await kb.inventory()).inbox).toEqual(["/inbox/n.md"]);
});

test.each([
  ["a tag of 20,000 levels", `tags: [${"a/".repeat(20_000)}z]`, "over 32 levels"],
  ["20,000 tags", `tags: [a, ${Array.from({ length: 20_000 }, (_, i) => `t${i}`)}]`, "first 1000"],
])("a note with %s is found, and status names the limit", async (_name, fields, limit) => {
  await using kb = open({ "a.md": note("quokka", fields) });
  expect(await found(kb, "quokka", { tags: ["a"] })).toEqual(["/a.md"]);
  expect(await problems(kb)).toEqual([expect.stringContaining(limit)]);
});

// macOS allows no path this long.
test.skipIf(process.platform === "darwin")(
  "a note 400 folders deep is found and edited, and status names the limit",
  async () => {
    const path = `${"deep/".repeat(400)}a.md`;
    await using kb = open({ [path]: note("quokka") });
    expect(await found(kb, "quokka")).toEqual([`/${path}`]);
    await put(kb, { [`/${path}`]: note("wombat") });
    expect(await found(kb, "wombat")).toEqual([`/${path}`]);
    expect(await problems(kb)).toEqual([expect.stringContaining("over 32 folders deep")]);
  },
);

test("a stray zero byte in UTF-8 neither marks a note nor stops an edit", async () => {
  await using kb = open({ "a.md": note("quokka\0") });
  expect(draftOf(kb).patch("/a.md", { append: "мир" }, "s")).toBe("/a.md");
  expect(await problems(kb)).toEqual([]);
});
