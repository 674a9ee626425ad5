import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { hasChromium, settled, startWeb, visit } from "../../../test/support/browser.ts";
import { connect } from "../../../test/support/librarian.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { importOf } from "../src/service.fixture.ts";
import { button, confirm, EXAMPLE, generatedBundle, heading, link } from "./scenes.fixture.ts";

const PATHS = `/ /read/runbooks /read/runbooks/silent-buoy.md /edit/tidewatch.md /history/tidewatch.md /search?q=deploy
  /log /changes /problems /agents /dreams /graph /graph?focus=/tidewatch.md /chat /traces /activity
  /servers /books /capabilities /nowhere`.split(/\s+/);

describe.if(hasChromium())("the views", () => {
  test.each([
    ["wide and light", { width: 1280 }],
    ["narrow and dark", { width: 360, dark: true }],
  ])("%s: each has its own URL, fits the screen and has no serious axe finding", async (_name, screen) => {
    await using web = await startWeb({ bundle: EXAMPLE });
    const { path, hash, raw } = (await web.api("GET", "/concept?path=/tidewatch.md")).body;
    await web.api("POST", "/concept", { path, hash, raw: raw.replace("small", "little") });
    await web.api("POST", "/dreams/guided", importOf({ [path]: raw }));
    await using agent = await connect({ env: web.env });
    await agent.call("memory_search", { query: "deploy" });
    await using tab = await visit(web, "/", { signedIn: true, ...screen });
    for (const path of PATHS) {
      await tab.page.goto(path);
      const findings = await tab.axe();
      const overflow = await tab.page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
      const errors = await tab.page.getByRole("alert").count();
      expect({ path, findings, overflow, errors }).toEqual({ path, findings: [], overflow: 0, errors: 0 });
    }
    expect(tab.faults).toEqual([]);
  });

  test("the theme follows the system until one is chosen, and the choice is kept", async () => {
    await using web = await startWeb();
    await using tab = await visit(web, "/", { dark: true });
    const isWhite = () =>
      tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor === "rgb(255, 255, 255)");
    expect(await isWhite()).toBe(false);
    await tab.page.getByRole("button", { name: "Switch to light" }).click();
    await tab.page.reload();
    await settled(tab.page);
    expect(await isWhite()).toBe(true);
  });

  test("an empty memory without a token says how to connect an agent and how to get control", async () => {
    await using web = await startWeb({ token: null });
    await using tab = await visit(web, "/");
    const expected = {
      "/": "scripts/librarian setup",
      "/dreams": "set AUTH_TOKEN and start Librarian again",
      "/graph": "nothing to draw",
      "/log": "The log is empty",
      "/chat": "needs a harness",
      "/traces": "No traces yet",
      "/activity": "No calls yet",
    };
    for (const [path, words] of Object.entries(expected)) {
      await tab.page.goto(path);
      await settled(tab.page);
      expect(await tab.page.locator("main").innerText()).toContain(words);
    }
    expect(tab.faults).toEqual([]);
  });

  test("the service shows nothing until sign-in", async () => {
    await using web = await startWeb({ bundle: EXAMPLE });
    await using tab = await visit(web, "/read/tidewatch.md", { signedIn: false });
    await heading(tab.page, "Sign in to read this memory").waitFor();
    expect(await tab.axe()).toEqual([]);
    await button(tab.page, "Sign in").click();
    await tab.page.getByLabel("Token or link").fill(`${web.url}/#token=${web.token}`);
    await tab.page.keyboard.press("Enter");
    await heading(tab.page, "Tidewatch").waitFor();
    expect(tab.faults).toEqual([]);
  });

  test("an export is imported into another memory, once it has been applied", async () => {
    await using source = await startWeb({ bundle: EXAMPLE, token: null });
    await using target = await startWeb();
    const file = `${scratch()}/export.json`;
    {
      await using tab = await visit(source, "/dreams");
      expect(await button(tab.page, "Import").isDisabled()).toBe(true);
      const [download] = await Promise.all([tab.page.waitForEvent("download"), button(tab.page, "Export").click()]);
      await download.saveAs(file);
    }
    await using tab = await visit(target, "/", { signedIn: true });
    await link(tab.page, "Import an export").click();
    await tab.page.getByLabel("Export file").setInputFiles(file);
    await button(tab.page, "Propose").click();
    await confirm(tab.page, "Apply");
    await button(tab.page, "Roll back").waitFor();
    expect(readFileSync(`${target.root}/tidewatch.md`)).toEqual(readFileSync(`${EXAMPLE}/tidewatch.md`));
    expect(tab.faults).toEqual([]);
  });

  test("calls over stdio and HTTP appear as they happen, and can be filtered and exported", async () => {
    await using web = await startWeb({ bundle: EXAMPLE, env: { MCP_TOKEN: "agent" } });
    await using tab = await visit(web, "/activity");
    const { page } = tab;
    await using agent = await connect({ env: web.env });
    await agent.call("memory_search", { query: "buoy" });
    const remote = new Client({ name: "remote", version: "1" });
    const requestInit = { headers: { authorization: "Bearer agent" } };
    await remote.connect(new StreamableHTTPClientTransport(new URL("/mcp", web.url), { requestInit }));
    await remote.callTool({ name: "memory_read", arguments: { path: "/nope.md" } });
    await remote.close();
    await page.getByRole("row", { name: /memory_read refused .* remote http path/ }).waitFor();
    await page.getByRole("row", { name: /memory_search success .* test-sdk-2 stdio query/ }).waitFor();

    await page.getByLabel("Tool", { exact: true }).selectOption("memory_search");
    await page.getByRole("cell", { name: "memory_read" }).waitFor({ state: "detached" });
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "NDJSON").click()]);
    expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toMatchObject({ tool: "memory_search" });
    expect(tab.faults).toEqual([]);
  });

  test("at 10,000 concepts the graph draws and leads to a concept, and the tree holds only a part", async () => {
    await using web = await startWeb({ files: generatedBundle(10_000) });
    await using tab = await visit(web, "/graph");
    const { page } = tab;
    const picture = () => settled(page).then(() => page.locator("canvas").evaluate((canvas) => canvas.toDataURL()));
    await page.getByText("10,000 concepts").waitFor();
    const whole = await picture();
    await page.locator("canvas").press("+");
    expect(await picture()).not.toBe(whole);

    await page.getByRole("button", { name: "Orphans 103" }).click();
    await button(page, "Show more (78 left)").waitFor();
    await page.getByLabel("Find a concept").fill("note-9000.md");
    await page.getByRole("link", { name: / 9000$/ }).click();
    await heading(page, "Linked from").waitFor();
    await link(page.locator("main"), "Read").click();
    await page.getByRole("treeitem", { name: / 9000$/, selected: true }).waitFor();
    expect(await page.getByRole("treeitem").count()).toBeLessThan(300);
    expect(tab.faults).toEqual([]);
  });
});
