import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { hasChromium, startWeb, visit } from "../../../test/support/browser.ts";
import { writeFiles } from "../../../test/support/scratch.ts";
import { answer, expectFinished, note, savedByPerson, stored } from "./keeping.fixture.ts";
import { button, heading, link } from "./scenes.fixture.ts";

const type = (page, text) => page.getByLabel("Markdown").fill(text);

describe.if(hasChromium())("editing beside an agent", () => {
  test("saving merges a new section, the next line and other words, and keeps the file's line ends", async () => {
    const section = (name, text = "Backups run daily.") => `# ${name}\n\n${text}\n\n`;
    const text = (top, second, words) => note("Ops", `${top}${section("A")}${section("B", second)}${words}`);
    const crlf = (lines) => lines.replaceAll("\n", "\r\n");
    await using web = await startWeb({ files: { "a.md": crlf(text("", undefined, "Ask Ada before noon.\nNext.")) } });
    await using tab = await visit(web, "/edit/a.md");
    await type(tab.page, text("", "Backups run hourly.", "Ask Bob before noon.\nNext."));
    writeFiles(web.root, { "a.md": crlf(text(section("New"), undefined, "Ask Ada before ten.\nLater.")) });
    await button(tab.page, "Merge now").waitFor();
    await expectFinished(tab, "moved-on");
    await tab.page.getByLabel("Markdown").press("Control+s");
    await tab.page.getByText("Saved, merged").waitFor();
    expect(savedByPerson(web, "/a.md")).toBe(
      crlf(text(section("New"), "Backups run hourly.", "Ask Bob before ten.\nLater.")),
    );
    expect(tab.faults).toEqual([]);
  });

  test("clashes are settled one by one, across a reload and a further change, and the review is dropped", async () => {
    const text = (days, owner, last, by = "agent/1") =>
      note(
        "Ops",
        `Keep backups for ${days} days.\n\nThe owner is ${owner}.\n\n${last}`,
        `generated: {by: ${by}, at: 2026-01-0${by.at(-1)}T00:00:00Z}\nverified: {by: human:ada, at: 2026-02-01T00:00:00Z}\n`,
      );
    await using web = await startWeb({ files: { "a.md": text(7, "Ada", "End.") } });
    await using tab = await visit(web, "/edit/a.md");
    const { page } = tab;
    const clash = (n) => page.getByRole("group", { name: `Clash ${n} of 2` });
    await type(page, text(14, "Bob", "End."));
    writeFiles(web.root, { "a.md": text(30, "Cy", "Finish.", "agent/2") });
    await button(page, "Save").click();
    await button(clash(1), "Keep mine").click();
    expect(await button(page, "Continue").isDisabled()).toBe(true);
    expect(stored(web, "/a.md")).toBe(text(30, "Cy", "Finish.", "agent/2"));
    await expectFinished(tab, "clashes");
    await button(clash(2), "Keep both").click();
    await clash(2).getByLabel("Result").fill("The owners are Bob and Cy.");
    await page.reload();
    await button(page, "Continue").click();
    writeFiles(web.root, { "a.md": text(30, "Cy", "The very end.", "agent/3") });
    await button(page, "Save").click();
    await page.getByText("Unverified").waitFor();
    expect(savedByPerson(web, "/a.md")).toEndWith(
      "---\n\nKeep backups for 14 days.\n\nThe owners are Bob and Cy.\n\nThe very end.\n",
    );
    expect(tab.faults).toEqual([]);
  });

  test("a clash is settled and saved by keyboard alone", async () => {
    await using web = await startWeb({ files: { "a.md": note("A", "Keep 7 days.") } });
    await using tab = await visit(web, "/edit/a.md");
    const { page } = tab;
    const tabTo = async (name) => {
      const isFocused = () => button(page, name).evaluate((element) => element === document.activeElement);
      for (let presses = 0; presses < 6 && !(await isFocused()); presses++) await page.keyboard.press("Tab");
      expect(await isFocused()).toBe(true);
    };
    await type(page, note("A", "Keep 14 days."));
    writeFiles(web.root, { "a.md": note("A", "Keep 30 days.") });
    await page.keyboard.press("Control+s");
    await page.locator("[aria-label=Clashes]:focus").waitFor();
    for (const name of ["Keep both", "Continue"]) {
      await tabTo(name);
      await page.keyboard.press("Enter");
    }
    await page.locator("textarea[aria-label=Markdown]:focus").waitFor();
    await page.keyboard.press("Control+s");
    await page.waitForURL("**/read/a.md");
    expect(savedByPerson(web, "/a.md")).toBe(note("A", "Keep 14 days.\nKeep 30 days."));
  });

  test("an edit follows a note that is moved, and can bring back one that is deleted", async () => {
    await using web = await startWeb({ files: { "a.md": note("A", "One.") } });
    await using tab = await visit(web, "/edit/a.md");
    const { page } = tab;
    await type(page, note("A", "Two."));
    const { hash } = (await web.api("GET", "/concept?path=/a.md")).body;
    await web.api("POST", "/move", { path: "/a.md", hash, to: "/b.md" });
    await button(page, "Save").click();
    await page.waitForURL("**/read/b.md");
    expect([stored(web, "/a.md"), savedByPerson(web, "/b.md")]).toEqual([null, note("A", "Two.")]);

    await link(page, "Edit").click();
    await type(page, note("A", "Three."));
    rmSync(`${web.root}/b.md`);
    await button(page, "Save").click();
    await page.getByRole("alert").getByText("has been deleted").waitFor();
    await button(page, "Save here anew").click();
    await page.waitForURL("**/read/b.md");
    expect(savedByPerson(web, "/b.md")).toBe(note("A", "Three."));
  });

  test("typed text outlives a click outside a dialog, a link, the tab and a service that stops", async () => {
    await using web = await startWeb({ files: { "a.md": note("A", "One.") } });
    await using tab = await visit(web, "/log");
    const { page } = tab;
    const title = page.getByLabel("Title");
    await link(page, "Overview").click();
    await button(page, "New note").click();
    await title.fill("Half a thought");
    await page.mouse.click(5, 5);
    await button(page, "New note").click();
    expect(await title.inputValue()).toBe("Half a thought");
    await title.fill("A whole thought");
    await page.goBack();
    await page.goto("/read");
    await button(page, "New note").click();
    expect(await title.inputValue()).toBe("A whole thought");
    await answer(page, "Cancel");
    await button(page, "New note").click();
    expect(await title.inputValue()).toBe("");

    await page.goto("/edit/a.md");
    await type(page, note("A", "Typed."));
    await page.getByLabel("Summary").fill("Why");
    // A new tab has none of the old one's session storage.
    await page.evaluate(() => sessionStorage.clear());
    await page.goto("/");
    await heading(page, "Memory").waitFor();
    await expectFinished(tab, "unsaved");
    await link(page, "Resume").click();
    expect(await page.getByLabel("Summary").inputValue()).toBe("Why");
    await web.stop();
    await button(page, "Save").click();
    await page.getByText("Check that ./start.sh is still running").waitFor();
    expect(await page.getByLabel("Markdown").inputValue()).toBe(note("A", "Typed."));
    expect(stored(web, "/a.md")).toBe(note("A", "One."));
    expect(tab.faults).toEqual([]);
  });
});
