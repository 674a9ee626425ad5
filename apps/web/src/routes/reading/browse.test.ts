import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { eventually, scratch, snapshot, writeFiles } from "../../../../../test/support/scratch.ts";
import { openRoutes } from "../routes.fixture.ts";

const FILES = {
  "ops/deploy.md": `---
type: Runbook
title: Deploying
tags: [ops, release]
stale_after: 2020-01-01T00:00:00Z
sources: [{id: db, resource: db.md, title: The database}, https://example.com/a]
---
Migrate [[db]] first, then deploy. See [the old way](/gone.md).
`,
  "db.md": "---\ntype: System\ntitle: Database\ntags: [ops]\n---\nPostgres. Deploy with care.\n",
  "alone.md": "No frontmatter.\n",
  "ops/index.md": "---\nx: 1\n---\n# By hand\n",
  "ops/attachments/chart.svg": "<svg/>",
  "log.md": "## 2026-07-01\n\n- **Creation** of it all\n",
};

test("the tree, a folder, the types, the filters and the log describe the bundle, and change nothing", async () => {
  await using web = openRoutes(FILES);
  const before = snapshot(web.kb.root);
  const { body: tree } = await web.get("/tree");
  expect(tree.concepts).toBe(3);
  expect(tree.children.map(({ path }) => path)).toEqual(["/ops", "/alone.md", "/db.md"]);
  expect((await web.get("/folder")).body).toMatchObject({ total: 3, folders: [{ path: "/ops", concepts: 1 }] });
  expect((await web.get("/folder?path=/ops")).body).toMatchObject({
    concepts: [{ title: "Deploying" }],
    index: "# By hand",
  });
  expect((await web.get("/types")).body).toEqual(["Runbook", "System"]);
  expect((await web.get("/filters")).body).toMatchObject({ tags: ["ops", "release"], folders: ["/ops"] });
  expect((await web.get("/log")).body).toEqual([{ date: "2026-07-01", text: "**Creation** of it all" }]);
  expect(snapshot(web.kb.root)).toEqual(before);
});

test("a concept comes with its text, links, backlinks, sources and staleness", async () => {
  await using web = openRoutes(FILES);
  expect((await web.get("/concept?path=/ops/deploy.md")).body).toMatchObject({
    path: "/ops/deploy.md",
    frontmatter: { type: "Runbook" },
    body: expect.stringMatching(/^Migrate/),
    raw: FILES["ops/deploy.md"],
    stale: ["it expired on 2020-01-01"],
    links: [
      { target: "/gone.md", to: null },
      { target: "/ops/db.md", to: "/db.md" },
      { target: "db", to: "/db.md" },
    ],
    sources: [{ id: "db", path: "/db.md" }, { resource: "https://example.com/a" }],
  });
  expect((await web.get("/concept?path=db")).body.backlinks).toMatchObject([{ title: "Deploying" }]);
});

test("the graph and the validation show orphans and broken links", async () => {
  await using web = openRoutes(FILES);
  const { body: graph } = await web.get("/graph");
  expect(graph.nodes.filter(({ orphan }) => orphan)).toMatchObject([{ path: "/alone.md" }]);
  expect(graph.edges).toEqual([{ source: "/ops/deploy.md", target: "/db.md" }]);
  expect(graph.brokenLinks).toEqual([{ from: "/ops/deploy.md", target: "/gone.md" }]);
  expect((await web.get("/validate")).body).toMatchObject({
    conformant: false,
    problems: [
      { path: "/alone.md", line: 1 },
      { path: "/ops/index.md", line: 1 },
    ],
  });
});

test("search takes filters, and while typing an unfinished word", async () => {
  await using web = openRoutes(FILES);
  const paths = async (query) => (await web.get(`/search?${query}`)).body.map(({ path }) => path).sort();
  expect(await paths("q=deploy")).toEqual(["/db.md", "/ops/deploy.md"]);
  expect(await paths("q=deploy&type=system")).toEqual(["/db.md"]);
  expect(await paths("q=deploy&tag=ops&tag=release")).toEqual(["/ops/deploy.md"]);
  expect(await paths("folder=/ops")).toEqual(["/ops/deploy.md"]);
  expect(await paths("q=post")).toEqual([]);
  expect(await paths("q=post&typing=1")).toEqual(["/db.md"]);
});

test("a hit leads to its heading, unless the concept was asked for by its title", async () => {
  await using web = openRoutes({
    "a.md": "---\ntitle: Revenue\ndescription: Money in.\n---\n# Review\n\nRevenue is audited.\n",
  });
  expect((await web.get("/search?q=revenue+audited")).body).toMatchObject([
    { heading: "Review", snippet: "Revenue is audited." },
  ]);
  expect((await web.get("/search?q=revenue")).body).toMatchObject([{ heading: "", snippet: "Money in." }]);
});

test("a picture is found beside its note and sent as plain bytes; no other file is", async () => {
  await using web = openRoutes(FILES);
  symlinkSync(`${scratch({ "a.png": "outside" })}/a.png`, `${web.kb.root}/out.png`);
  const response = await web.request("/api/image?path=chart.svg&from=/ops/deploy.md");
  expect([await response.text(), response.headers.get("content-type")]).toEqual(["<svg/>", "application/octet-stream"]);
  expect((await web.get("/image?path=db.md")).status).toBe(400);
  expect((await web.get("/image?path=out.png")).body.error).toContain("out of the bundle");
  expect((await web.get("/image?path=/.librarian/a.png")).body.error).toContain("hidden");
});

test.each([
  ["/concept", 400, "give a path"],
  ["/concept?path=/nope.md", 404, "no concept"],
  ["/concept?path=../a.md", 400, "inside the bundle"],
  ["/folder?path=/nope", 404, "no concept"],
  ["/search?limit=0", 400, "limit"],
  ["/trace?id=nope", 404, "no such trace"],
  ["/change?id=nope", 404, "no change"],
  ["/activity?from=yesterday", 400, "ISO 8601"],
  ["/nope", 404, "no route"],
])("GET %s is %i", async (path, status, words) => {
  await using web = openRoutes();
  expect(await web.get(path)).toEqual({ status, body: { error: expect.stringContaining(words) } });
});

test("the pulse holds still until a file changes", async () => {
  await using web = openRoutes(FILES);
  await web.get("/tree");
  const { body: before } = await web.get("/pulse");
  await web.get("/graph");
  expect((await web.get("/pulse")).body).toEqual(before);
  writeFiles(web.kb.root, { "ops/deploy.md": "Changed." });
  const after = await eventually(async () => {
    const { body } = await web.get("/pulse");
    return body.bundle !== before.bundle && body;
  });
  expect(after.activity).toBe(before.activity);
});

test("every view's address gives the page under a strict policy, and an unknown asset does not", async () => {
  await using web = openRoutes();
  for (const path of ["/", "/dreams/1-a", "/read/a%20b.md"]) {
    const response = await web.request(path);
    expect(await response.text()).toBe("<p>app</p>");
    expect(response.headers.get("content-security-policy")).toStartWith("default-src 'none'; script-src 'self';");
    expect(response.headers.get("content-security-policy")).not.toContain("unsafe");
  }
  expect((await web.request("/assets/app-1.js")).headers.get("content-type")).toContain("javascript");
  for (const path of ["/assets/app-2.js", "/assets/a/b.js", "/.well-known/oauth-authorization-server"]) {
    expect((await web.request(path)).status).toBe(404);
  }
});

test("activity is filtered, limited and exported", async () => {
  await using web = openRoutes();
  for (let i = 0; i < 250; i++) web.activity.append({ id: `${i}`, client: i % 2 ? "odd" : "even", arguments: [] });
  expect((await web.get("/activity")).body).toHaveLength(200);
  expect((await web.get("/activity?client=even&limit=2")).body.map(({ id }) => id)).toEqual(["248", "246"]);
  expect((await web.get("/activity/facets")).body.client).toEqual(["even", "odd"]);
  const file = await web.request("/api/activity?format=ndjson&download=1");
  expect(file.headers.get("content-disposition")).toContain("attachment");
  expect((await file.text()).trimEnd().split("\n").map(JSON.parse)).toHaveLength(250);
});

test("a folder and the tree come in pages when asked, and follow a change", async () => {
  await using web = openRoutes(Object.fromEntries([1, 2, 3, 10, 11].map((i) => [`f/${i}.md`, "x"])));
  const folder = async () => (await web.get("/folder?path=/f&offset=2&limit=2")).body;
  expect(await folder()).toMatchObject({ conceptCount: 5, concepts: [{ title: "3" }, { title: "10" }] });
  expect((await web.get("/tree?limit=2&at=/f/10.md")).body.children[0]).toMatchObject({
    children: [{ title: "3" }, { title: "10" }],
    before: { count: 2, path: "/f/2.md" },
    after: { count: 1, path: "/f/11.md" },
  });
  writeFiles(web.kb.root, { "f/4.md": "x" });
  await eventually(async () => (await folder()).concepts[1].title === "4");
});

test("a query past its limit is refused", async () => {
  await using web = openRoutes(FILES);
  for (const query of [`type=${"t".repeat(5000)}`, "tag=a&".repeat(501)]) {
    expect(await web.get(`/search?${query}`)).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining("the limit is") },
    });
  }
});

test("search takes a period, and a hit in index.md can be opened", async () => {
  await using web = openRoutes({ "old.md": "---\ndate: 2020-05-05\n---\nA kiln.\n", "index.md": "My kiln notes.\n" });
  const paths = async (query) => (await web.get(`/search?q=kiln&${query}`)).body.map(({ path }) => path);
  expect([await paths("until=2020-05-05"), await paths("since=2020-05-06")]).toEqual([["/old.md"], ["/index.md"]]);
  expect((await web.get("/search?since=May")).status).toBe(400);
  expect((await web.get("/concept?path=/index.md")).body).toMatchObject({ body: "My kiln notes.\n", problems: [] });
});
