import { expect, test } from "bun:test";
import { openRoutes } from "../routes.fixture.ts";

const note = (title, body = "Text.", more = "") => `---\ntype: Fact\ntitle: ${title}\n${more}---\n\n${body}\n`;
const seen = (web, path) => ({ path, hash: web.kb.read(path).hash });

test("a new concept never replaces a file, and needs a usable path", async () => {
  await using web = openRoutes({ "a.md": note("A") });
  const create = async (path, raw = note("B")) => (await web.post("/concept", { path, hash: null, raw })).status;
  expect(await create("/a.md")).toBe(409);
  for (const path of ["/../b.md", "/.hidden/b.md", "/Index.md", "/b", "/a.md/b.md"])
    expect(await create(path)).toBe(400);
  expect(await create("/b.md", "---\ntype: [\n---\n")).toBe(400);
  expect(await create("/b.md")).toBe(200);
  expect(web.kb.read("/a.md").text).toBe(note("A"));
});

test.each([
  ["/move", { to: "/b.md" }],
  ["/deprecate", { deprecated: true }],
  ["/delete", {}],
  ["/forget", {}],
  ["/problems/still-true", {}],
  ["/problems/link", { to: "/b.md" }],
  ["/problems/utf-8", {}],
])("%s needs the person's token and the version that is stored", async (route, input) => {
  await using web = openRoutes({ "a.md": note("A") });
  expect((await web.post(route, { ...seen(web, "/a.md"), ...input }, {})).status).toBe(401);
  expect((await web.post(route, { path: "/a.md", hash: "older", ...input })).status).toBe(409);
  expect(web.kb.read("/a.md").text).toBe(note("A"));
});

test("deprecating and reinstating keep a review, and give the same bytes back", async () => {
  await using web = openRoutes({ "a.md": note("A") });
  await web.post("/verify", seen(web, "/a.md"));
  const { text } = web.kb.read("/a.md");
  await web.post("/deprecate", { ...seen(web, "/a.md"), deprecated: true });
  expect(web.kb.read("/a.md")).toMatchObject({ status: "deprecated", trust: "human-reviewed" });
  await web.post("/deprecate", { ...seen(web, "/a.md"), deprecated: false });
  expect(web.kb.read("/a.md").text).toBe(text);
});

test("history follows a concept through its moves, a page at a time, and leaves out an earlier namesake", async () => {
  await using web = openRoutes({ "a.md": note("Namesake") });
  await web.post("/delete", seen(web, "/a.md"));
  await web.post("/concept", { path: "/a.md", hash: null, raw: note("A") });
  await web.post("/move", { ...seen(web, "/a.md"), to: "/x/" });
  const { body: moved } = await web.post("/move", { ...seen(web, "/x/a.md"), to: "b" });
  const history = async (query) => (await web.get(`/history?${query}`)).body.map(({ summary }) => summary);
  expect(await history("path=/b.md")).toEqual(["Moved A to /b.md", "Moved A to /x/a.md", "Created A"]);
  expect(await history(`path=/b.md&limit=1&before=${moved.id}`)).toEqual(["Moved A to /x/a.md"]);
  await web.post("/undo", { id: moved.id });
  expect(await history("path=/x/a.md")).toHaveLength(4);
});

test("a concept that is still true takes its sources as they are now", async () => {
  const cited = (name) => `  - resource: /${name}.md\n    content_hash: sha256:0\n`;
  await using web = openRoutes({ "a.md": note("A", "", `sources:\n${cited("b")}${cited("gone")}`), "b.md": note("B") });
  expect(await web.kb.stale()).toHaveLength(1);
  const { body } = await web.post("/problems/still-true", seen(web, "/a.md"));
  expect(body.warnings).toEqual(["/gone.md is gone, and is no longer followed."]);
  expect(await web.kb.stale()).toEqual([]);
  expect(web.kb.read("/a.md").frontmatter.sources).toEqual([
    { resource: "/b.md", content_hash: web.kb.sources.hash("/b.md") },
    { resource: "/gone.md" },
  ]);
});
