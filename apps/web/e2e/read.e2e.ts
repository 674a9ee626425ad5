import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { hasChromium, settled, startWeb, visit } from "../../../test/support/browser.ts";
import { eventually, writeFiles } from "../../../test/support/scratch.ts";
import { button, EXAMPLE, heading, link } from "./scenes.fixture.ts";

const note = (title, body, more = "") => `---\ntype: Fact\ntitle: ${JSON.stringify(title)}\n${more}---\n\n${body}\n`;

describe.if(hasChromium())("reading", () => {
  test("links of every kind lead where the graph says, and footnotes, code and pictures work", async () => {
    const files = {
      "a/start.md": note(
        "Start",
        `[relative](../b/odd%20%23%25%20(1).md) [angled](<../b/cafe\u0301 鍵.md>) [[Deep#Far down|wiki]] [reference][r] [folder](/b/)
[gone](/gone.md) [out](https://example.com/) A claim.[^spec]

\`\`\`sql
SELECT 1
\`\`\`

![[dot.svg]]

[r]: /b/Deep.md`,
        "sources: [{id: spec, resource: /b/Deep.md, title: The spec}]\n",
      ),
      "a/dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>',
      "b/odd #% (1).md": note("Odd", ""),
      "b/café 鍵.md": note("Accents", ""),
      "b/Deep.md": note("Deep", `${`# Part\n\n${"word ".repeat(4000)}\n\n`.repeat(20)}# Far down\n\nThe end.`),
    };
    await using web = await startWeb({ files });
    await using tab = await visit(web, "/read/a/start.md");
    const { page } = tab;
    const targets = { relative: "Odd", angled: "Accents", reference: "Deep", folder: "b", wiki: "Far down" };
    for (const [name, title] of Object.entries(targets)) {
      await link(page, name).click();
      await heading(page, title).waitFor();
      await page.reload();
      await heading(page, title).waitFor();
      if (name !== "folder") await link(page.getByRole("complementary"), "Start").waitFor();
      await page.goBack();
    }

    await page.locator(".broken", { hasText: "gone" }).waitFor();
    expect(await link(page, "out").getAttribute("rel")).toContain("noreferrer");
    await page.locator(".hljs-keyword", { hasText: "SELECT" }).waitFor();
    expect(await eventually(() => page.getByAltText("dot.svg").evaluate((image) => image.naturalWidth))).toBe(7);
    await link(page, "1").click();
    await page.locator(".footnotes li:focus", { hasText: "The spec" }).waitFor();
    expect(await tab.axe()).toEqual([]);
    expect(tab.faults).toEqual([]);
  });

  test("markup in a note, title, diff, log, proposal or trace is inert, and nothing is fetched", async () => {
    const fetched = [];
    using other = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: ({ url }) => new Response(`${fetched.push(url)}`),
    });
    const markup = `<script>alert(1)</script><img src="${other.url}a.png" onerror="alert(2)"> [click](javascript:alert(3)) ![far](${other.url}b.png) <a href="javascript:alert(4)">raw</a> <p style="background:url(${other.url}c)" onclick="alert(5)">styled</p>`;
    const step = {
      tool: "search_knowledge",
      summary: markup,
      paths: [],
      startedAt: "2026-09-01T10:00:00Z",
      durationMs: 1,
    };
    const trace = {
      ...step,
      id: "1-a",
      kind: "query",
      layer: "deep",
      input: markup,
      answer: markup,
      notation: markup,
      given: [],
      steps: [step],
    };
    const raw = note(
      markup,
      `${markup}\n\n\`\`\`html\n${markup}\n\`\`\``,
      `description: ${JSON.stringify(markup)}\nextra: ${JSON.stringify(markup)}\nsources: ["javascript:alert(6)"]\n`,
    );
    await using web = await startWeb({ files: { "a.md": raw, ".traces/1-a.json": JSON.stringify(trace) } });
    const { hash } = (await web.api("GET", "/concept?path=/a.md")).body;
    await web.api("POST", "/concept", { path: "/a.md", hash, raw: raw + markup, summary: markup });
    const bundle = { schemaVersion: "librarian.bundle.v1", concepts: [{ path: "/b.md", raw }] };
    await web.api("POST", "/dreams/guided", { mode: "import", bundle });

    await using tab = await visit(web, "/", { signedIn: true });
    const { page } = tab;
    for (const path of [
      "/",
      "/read/a.md",
      "/history/a.md",
      "/log",
      "/search?q=alert",
      "/dreams",
      "/traces",
      "/traces/1-a",
      "/graph",
    ]) {
      await page.goto(path);
      await settled(page);
      expect(await page.locator("main").innerText()).toContain("<script>alert(1)");
      const live = "main :is(script, img, [onerror], [onclick], [style*=url], [href^='javascript:' i])";
      expect(await page.locator(live).count()).toBe(0);
    }
    expect(fetched).toEqual([]);
    expect(tab.faults).toEqual([]);
  });

  test("a large folder is loaded a page at a time, in the tree and on its own page", async () => {
    const files = Object.fromEntries(Array.from({ length: 450 }, (_, i) => [`big/${i}.md`, note(`Note ${i}`, "x")]));
    await using web = await startWeb({ files });
    await using tab = await visit(web, "/read/big");
    const { page } = tab;
    const row = (name) => page.getByRole("treeitem", { name, exact: true });
    await row("250 more…").click();
    await row("Note 200").waitFor();
    await row("200 before…").click();
    await button(page, "Show more (400 left)").click();
    await button(page, "Show more (350 left)").waitFor();
    await page.goto("/search?q=449");
    await page.locator(".reading").getByRole("link", { name: "Note 449" }).click();
    await row("Note 449").waitFor();
    expect(await row("Note 0").count()).toBe(0);
    expect(tab.faults).toEqual([]);
  });

  test("a page follows the files, and an edit outlives a reload and is merged with what changed meanwhile", async () => {
    const text = (first, last) => note("Note", `${first}\n\nmiddle\n\nmore\n\n${last}`);
    await using web = await startWeb({ files: { "a.md": text("one", "two") } });
    await using tab = await visit(web, "/read/a.md", { signedIn: true });
    const { page } = tab;
    writeFiles(web.root, { "a.md": text("uno", "two"), "b.md": note("Newcomer", "") });
    await page.getByText("uno").waitFor();
    await page.getByRole("treeitem", { name: "Newcomer" }).waitFor();

    await link(page, "Edit").click();
    await page.getByLabel("Markdown").fill(text("uno", "mine"));
    writeFiles(web.root, { "a.md": text("theirs", "two") });
    await page.reload();
    await button(page, "Merge now").click();
    await button(page, "Merge now").waitFor({ state: "detached" });
    await button(page, "Save").click();
    await page.getByText("Saved.").waitFor();
    expect(readFileSync(`${web.root}/a.md`, "utf8")).toMatch(/theirs[\s\S]*mine/);

    rmSync(`${web.root}/a.md`);
    await heading(page, "Not found").waitFor();
    await web.stop();
    await page.getByText("This page will catch up").waitFor();
    await link(page, "Traces").click();
    await button(page, "Try again").waitFor();
    expect(tab.faults).toEqual([]);
  });

  test("the editor asks before it redacts, and leaves alone a secret that was there", async () => {
    await using web = await startWeb({ files: { "a.md": note("A", "password: hunter22 on db1") } });
    await using tab = await visit(web, "/read/a.md", { signedIn: true });
    const { page } = tab;
    const save = async (old, typed, choice) => {
      await link(page, "Edit").click();
      const editor = page.getByLabel("Markdown");
      await editor.fill((await editor.inputValue()).replace(old, typed));
      await button(page, "Save").click();
      if (choice) {
        await page.getByLabel(choice).check();
        await button(page.getByRole("dialog"), "Save").click();
      }
      await page.getByText(typed.split(" ")[0]).and(page.locator("p")).waitFor();
      return readFileSync(`${web.root}/a.md`, "utf8");
    };
    expect(await save("db1", "db2")).toContain("password: hunter22 on db2");
    expect(await save("db2", "db3 pw: Other77x", "Store it")).toContain("hunter22 on db3 pw: Other77x");
    expect(await save("db3", "db4 pw: Third88y", "Replace it")).toContain(
      "hunter22 on db4 pw: [REDACTED] pw: Other77x",
    );
  });

  test("a keyboard alone signs in, walks the tree and filters a search", async () => {
    await using web = await startWeb({ bundle: EXAMPLE });
    await using tab = await visit(web, "/", { signedIn: false });
    const { page } = tab;
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key, { delay: 20 });
    };
    const tabTo = async (target) => {
      await target.waitFor();
      for (let stops = 0; !(await target.evaluate((element) => element.matches(":focus"))); stops++) {
        expect(stops).toBeLessThan(25);
        await press("Tab");
      }
    };
    await tabTo(button(page, "Sign in"));
    await press("Enter");
    await page.locator("input:focus").fill("wrong");
    await press("Enter");
    await page.getByText("not this Librarian's token").waitFor();
    await page.locator("input:focus").fill(web.token);
    await press("Enter");
    await button(page, "Deauthorize").waitFor();

    await tabTo(page.getByRole("treeitem").first());
    await press("ArrowLeft", "ArrowDown", "ArrowRight", "Enter");
    await heading(page, "Deploy window").waitFor();

    await press("Control+k");
    await page.locator("input:focus").fill("deploy");
    await tabTo(page.getByLabel("Type", { exact: true }));
    await page.getByRole("option", { name: "Runbook", exact: true }).waitFor({ state: "attached" });
    await press("r");
    await page.locator(".hit", { hasText: "/decisions/" }).first().waitFor({ state: "detached" });
    expect(await tab.axe()).toEqual([]);
    await tabTo(link(page, "All results"));
    await press("Enter");
    await page.waitForURL("/search?q=deploy&type=Runbook");
    expect(tab.faults).toEqual([]);
  });
});
