import { describe, expect, test } from "bun:test";
import { capabilitiesFrom, skill } from "../../../packages/capabilities/src/catalog.fixture.ts";
import { startUpstream } from "../../../packages/capabilities/src/upstreams/server.fixture.ts";
import { hasChromium, startWeb, visit } from "../../../test/support/browser.ts";
import { snapshot } from "../../../test/support/scratch.ts";

const hostile = '<script>alert(1)</script><img src="/nowhere.png" onerror="alert(2)"> [go](javascript:alert(3))';
const body = `# Guide\n\n<!-- Unseen when rendered. -->\n\nZero\u200bwidth. ${hostile}\n\nSee [the ratios](references/ratios.md).\n`;

describe.if(hasChromium())("the Capabilities view", () => {
  test("shows the catalog, sources, upstreams and review queue, inertly, and cannot attest", async () => {
    using upstream = startUpstream();
    const { capabilities, repo } = capabilitiesFrom({
      "ui/SKILL.md": skill("ui", JSON.stringify(hostile), body),
      "ui/references/ratios.md": "Four and a half to one.",
      "db/mcp.json": JSON.stringify({ url: upstream.url }),
    });
    capabilities.write({
      "capabilities/local/tables/mcp.json": { url: "env:DB_URL", headers: { "x-key": "env:DB_KEY" } },
      "sources/broken.json": "{",
    });
    await capabilities.sync({ apply: true });
    repo.commit({ "ui/more.md": "More." });
    await capabilities.sync();
    const secrets = { DB_URL: upstream.url, DB_KEY: "made-up-key" };
    await using web = await startWeb({
      env: { LIBRARIAN_CATALOG: capabilities.root, LIBRARIAN_HOME: capabilities.options.home, ...secrets },
    });
    await using tab = await visit(web, "/capabilities", { signedIn: true });
    const { page } = tab;
    const before = snapshot(capabilities.root);
    const shows = async (text) => {
      await page.locator("main").getByText(text).first().waitFor();
      expect(await tab.axe()).toEqual([]);
      expect(await page.content()).not.toContain(secrets.DB_KEY);
    };
    const open = (name) => page.locator("main").getByRole("link", { name }).first().click();

    await shows(hostile);
    await page.getByLabel("Search capabilities").fill("tab");
    await page.getByRole("link", { name: "pack-ui" }).waitFor({ state: "detached" });
    await open("Sources");
    await shows("added: more.md");
    await shows("broken.json, line 1");
    await open("Upstreams");
    await shows("tables__echo");
    await shows("librarian review pack-db");
    await open("Review queue");
    await shows("No page can attest.");
    expect(await page.locator("main .title").allTextContents()).toEqual(["pack-db", "pack-ui"]);

    await open("pack-ui");
    await shows("Unseen when rendered.");
    await shows("Zero⟨U+200B⟩width");
    await page.getByRole("button", { name: "Rendered" }).click();
    await open("the ratios");
    await shows("Four and a half to one.");
    for (const path of ["", "/item?id=pack-ui", "/review"]) {
      const headers = { authorization: `Bearer ${web.token}` };
      expect((await fetch(new URL(`/api/capabilities${path}`, web.url), { method: "POST", headers })).status).toBe(404);
    }
    expect((await web.api("GET", "/capabilities/file?id=pack-ui&path=../SOURCE.json")).status).toBe(404);
    expect(snapshot(capabilities.root)).toEqual(before);

    capabilities.review("pack-ui");
    await shows(/^Reviewed$/);
    capabilities.write({ "capabilities/pack/ui/upstream/SKILL.md": "Swapped." });
    await shows("Changed since review");
    expect(tab.faults).toEqual([]);
  });
});
