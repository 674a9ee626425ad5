import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { ConflictError, KnowledgeBase } from "@librarian/bundle";
import { scratch } from "../../../../../test/support/scratch.ts";
import { editorRoutes } from "./editor.ts";

const NOW = "2026-09-01T10:00:00Z";
const STAMP = `generated: {by: human:you, at: ${NOW}}`;

function open(content) {
  const kb = new KnowledgeBase({ root: scratch({ "a.md": content }), now: () => new Date(NOW) });
  const routes = editorRoutes(kb, "human:you").onError((error) => Promise.reject(error));
  async function post(route, body) {
    const headers = { "content-type": "application/json" };
    const response = await routes.request(`/api/${route}`, { method: "POST", headers, body: JSON.stringify(body) });
    return response.json();
  }
  const version = () => ({ path: "/a.md", hash: kb.read("/a.md").hash });
  /** As in a browser, whose text area has only line feeds. */
  const edit = (from, to, more = {}) =>
    post("concept", { ...version(), raw: kb.read("/a.md").text.replace(/\r\n?/g, "\n").replace(from, to), ...more });
  return {
    kb,
    post,
    version,
    edit,
    bytes: () => Buffer.from(kb.readFile("/a.md")),
    [Symbol.asyncDispose]: () => kb.close(),
  };
}

test("an edit names the person and keeps the other lines of the frontmatter", async () => {
  await using a = open("---\ntype: Fact\nzip: 01234 # keep\n---\n\nOld.\n");
  const change = await a.edit("Old", "New", { summary: "Correct it" });
  expect(a.bytes().toString()).toMatch(
    /^---\ntype: Fact\nzip: 01234 # keep\ngenerated: .*human:you.*\n---\n\nNew\.\n$/,
  );
  expect(change).toMatchObject({ actor: "human:you", summary: "Correct it", warnings: [] });
});

test.each([
  ["CRLF and a BOM", (word) => Buffer.from(`\uFEFFone\r\n${word}\r\nthree`)],
  ["mixed line ends", (word) => Buffer.from(`one\r\n${word}\nthree\r\nfour\r`)],
  ["UTF-16", (word) => Buffer.from(`\uFEFFcafé\n${word}\n`, "utf16le")],
  ["Latin-1", (word) => Buffer.from(`café\n${word}\n`, "latin1")],
  [
    "UTF-8 with a stray byte",
    (word) => Buffer.concat([Buffer.from("é "), Buffer.of(0xe9), Buffer.from(`\n${word}\n`)]),
  ],
])("%s: only the edited line changes", async (_name, file) => {
  await using a = open(file("two"));
  await a.edit("two", "deux");
  expect(a.bytes()).toEqual(file("deux"));
});

test("an edit or a review of a version that has moved on is refused", async () => {
  await using a = open("Old.\n");
  const seen = a.version();
  writeFileSync(`${a.kb.root}/a.md`, "Another editor's.\n");
  await expect(a.post("concept", { ...seen, raw: "Mine.\n" })).rejects.toThrow(ConflictError);
  await expect(a.post("verify", seen)).rejects.toThrow(ConflictError);
  expect(a.bytes().toString()).toBe("Another editor's.\n");
});

test("an edit may mend the frontmatter, but not break it, and must change something", async () => {
  await using a = open("---\ntype: Fact\ntitle: Fix: it\n---\nText.\n");
  await a.edit("Fix: it", "Fixed");
  expect(a.kb.read("/a.md").problems).toEqual([]);
  await expect(a.edit("type: Fact", "type: [Fact")).rejects.toThrow(/frontmatter cannot be read \(line \d/);
  await expect(a.edit("Text", "Text")).rejects.toThrow("Nothing was changed");
});

test("a secret that is typed is redacted, and the reply says so", async () => {
  await using a = open("Run it.\n");
  const { warnings } = await a.edit("it.", "it.\nexport API_KEY=made-up-9f8e7d6c5b4a39281706");
  expect(a.bytes().toString()).toBe("Run it.\nexport API_KEY=[REDACTED]\n");
  expect(warnings.join()).toContain("Redacted");
});

test("a review lasts until the next edit, even within one second, and leaves other reviews alone", async () => {
  const other = "  - { by: process:drill, at: 2026-01-01T00:00:00Z } # nightly\n";
  await using a = open(`---\ntype: Fact\n${STAMP}\nverified:\n${other}---\nText.\n`);
  const trust = () => a.kb.read("/a.md").trust;
  await a.post("verify", a.version());
  expect(trust()).toBe("human-reviewed");
  await a.edit("Text", "Other text");
  expect(trust()).toBe("unverified");
  await a.post("verify", a.version());
  expect(trust()).toBe("human-reviewed");
  expect(a.bytes().toString()).toContain(other);
  expect(a.kb.read("/a.md").frontmatter.verified).toHaveLength(2);
});

test("a review of a concept that is dated in the future says that it does not count yet", async () => {
  await using a = open("---\ntype: Fact\ntimestamp: 2030-01-01T00:00:00Z\n---\n");
  expect((await a.post("verify", a.version())).warnings[0]).toContain("does not count yet");
});

test("saving an older text over a reviewed one names the person, and the review no longer counts", async () => {
  const text = (by, at, body) => `---\ntype: Fact\ngenerated: {by: ${by}, at: ${at}}\n${body}`;
  const review = "verified: {by: human:you, at: 2026-02-01T00:00:00Z}\n---\n";
  await using a = open(text("agent/2", "2026-03-01T00:00:00Z", `${review}Theirs.\n`));
  await a.post("concept", { ...a.version(), raw: text("agent/1", "2026-01-01T00:00:00Z", `${review}Mine.\n`) });
  expect(a.kb.read("/a.md")).toMatchObject({ trust: "unverified", frontmatter: { generated: { by: "human:you" } } });
});
