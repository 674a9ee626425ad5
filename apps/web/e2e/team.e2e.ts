import { expect, test } from "bun:test";
import { note } from "../../../packages/bundle/src/bundle.fixture.ts";
import { hasChromium, startWeb, visit } from "../../../test/support/browser.ts";
import { snapshot } from "../../../test/support/scratch.ts";
import { teammate } from "../../../test/support/team.ts";
import { button, link } from "./scenes.fixture.ts";

test.if(hasChromium())(
  "started in a checkout, the UI reads and edits the team's notes as the Git identity",
  async () => {
    const ada = teammate("ada");
    const cwd = ada.repository({
      "librarian.toml": 'version = 1\nbundle = "memory"\ndocs = ["docs"]\n',
      "memory/deploys.md": note("Tuesdays. See [the runbook](/docs/ops.md).", "title: Deploy days"),
      "docs/ops.md": "# Operations\n\nFile a ticket.\n",
    });
    await using web = await startWeb({ cwd, env: ada.env, files: { "mine.md": note("Zanzibar.") } });
    await using tab = await visit(web, "/read");
    const { page } = tab;
    await link(page, "Team").click();
    await page.getByRole("heading", { name: "Team notes" }).waitFor();
    await link(page, "Deploy days").first().click();
    await page.reload();
    await link(page, "the runbook").waitFor();
    await link(page, "Edit").click();
    await page.locator("textarea").first().fill(note("Thursdays.", "title: Deploy days"));
    await button(page, "Save").click();
    await page.locator("textarea").first().waitFor({ state: "detached" });
    expect(snapshot(cwd)["/memory/deploys.md"]).toMatch(/human:ada@example\.com.*Thursdays/s);
    expect([tab.faults, await tab.axe()]).toEqual([[], []]);

    const change = async (route, path, more) => {
      const { hash } = (await web.api("GET", `/concept?notes=repo&path=${path}`)).body;
      const { body } = await web.api("POST", `${route}?notes=repo`, { path, hash, ...more });
      return body.error;
    };
    expect(await change("/verify", "/memory/deploys.md")).toBeUndefined();
    expect(snapshot(cwd)["/memory/deploys.md"]).toMatch(/verified:.*human:ada@example\.com/s);
    expect(await change("/concept", "/memory/deploys.md", { raw: note("[Mine](/mine.md)") })).toContain(
      "personal note",
    );
    expect(await change("/concept", "/docs/ops.md", { raw: "# Changed\n" })).toContain("writes only");
    expect(await change("/forget", "/memory/deploys.md")).toContain("cannot be forgotten");
    await web.api("POST", "/problems/repair?notes=repo", {});
    expect(ada.git(cwd, "status", "--porcelain", "--ignored", "-uall")).toBe(
      "?? docs/ops.md\n?? librarian.toml\n?? memory/deploys.md\n",
    );
  },
);
