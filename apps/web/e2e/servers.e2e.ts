import { describe, expect, test } from "bun:test";
import { scriptedServer, tool } from "../../../packages/playbooks/src/playbooks.fixture.ts";
import { hasChromium, startWeb, visit } from "../../../test/support/browser.ts";
import { scratch } from "../../../test/support/scratch.ts";

const HOSTILE = '<img src="/missing" onerror="alert(1)"> <script>alert(2)</script> [go](javascript:alert(3))';
const note = (fields, claim) => `---\ntype: MCP Note\n${fields}\n---\n${claim}\n`;
const files = {
  "mcp-servers/chat/playbook.md": `---\ntype: MCP Playbook\ncategory: comms\n---\n## Gotchas\n- Ids are not names. ${HOSTILE}\n`,
  "mcp-servers/chat/notes/a.md": note("tool: send", `Takes a channel name. ${HOSTILE}`),
  "mcp-servers/chat/notes/b.md": note("basis: inferred", "Down on Sundays."),
  "mcp-servers/chat/notes/c.md": note("basis: inferred", "Down on Sundays."),
};

describe.if(hasChromium())("the Servers view", () => {
  test("probes, shows tools and drift, and stages a compaction, for a signed-in person", async () => {
    const chat = scriptedServer({ tools: [tool("send", { to: { type: "string", description: HOSTILE } }, HOSTILE)] });
    const mcpServers = { chat: chat.entry, "acme/100% gone": { command: "no-such-server" } };
    const HOME = scratch({ ".claude.json": JSON.stringify({ mcpServers }) });
    await using web = await startWeb({ files, env: { HOME, LIBRARIAN_PROBE_TIMEOUT: "1m" } });
    await using tab = await visit(web, "/servers", { signedIn: true });
    const { page } = tab;
    const click = (role, name) => page.getByRole(role, { name }).click();
    const shows = (text) => page.getByText(text).first().waitFor();

    await click("button", "Probe servers");
    await shows("indexed, 1 tool");
    await shows("Probe failed: the command no-such-server was not found");
    expect(await tab.axe()).toEqual([]);
    await click("link", "acme/100% gone");
    await shows("No tools are known");
    await page.goBack();
    await click("link", /^chat$/);
    await shows("Ids are not names.");
    await click("button", "TOML");
    await shows("gotchas = [");
    await click("link", /^Tools/);
    await page.locator("summary", { hasText: "send" }).click();
    expect(await page.getByRole("row").nth(1).innerText()).toMatch(/to\s+required\s+string\s+<img/);
    expect(await tab.axe()).toEqual([]);

    chat.set({ tools: [tool("send", { to: { type: "integer" } })] });
    await click("button", "Probe again");
    await click("link", /^Notes/);
    await shows("Possibly stale: send changed: to went from string to integer");
    expect(await tab.axe()).toEqual([]);
    await click("button", "Compact notes");
    await shows("Drop 1 duplicate or superseded note on chat");
    expect(tab.faults).toEqual([]);
  });

  test("only reads without the token, and fits a phone", async () => {
    await using web = await startWeb({ files, token: null });
    await using tab = await visit(web, "/servers/chat?tab=notes", { width: 390 });
    await tab.page.getByText("Down on Sundays.").first().waitFor();
    expect(await tab.page.getByRole("button", { name: /Compact|Probe/ }).count()).toBe(0);
    expect(await tab.page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
    const refresh = { method: "POST", headers: { "content-type": "application/json" }, body: "{}" };
    expect((await fetch(new URL("/api/servers/refresh", web.url), refresh)).status).toBe(503);
    expect((await fetch(new URL("/api/server?name=nope", web.url))).status).toBe(404);
  });
});
