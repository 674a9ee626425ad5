import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pdfFile } from "../../../packages/books/src/library.fixture.ts";
import { capabilitiesWith, repository, skill } from "../../../packages/capabilities/src/catalog.fixture.ts";
import { scriptedServer, tool } from "../../../packages/playbooks/src/playbooks.fixture.ts";
import { hasChromium, startWeb, visit } from "../../../test/support/browser.ts";
import { scratch, writeFiles } from "../../../test/support/scratch.ts";
import { button, heading, link } from "./scenes.fixture.ts";

const PHONE = { width: 390, height: 700, dark: true };

/** A person who uses the keyboard alone. */
function personAt(tab) {
  const { page } = tab;
  const front = async () => ((await page.getByRole("dialog").count()) > 0 ? page.getByRole("dialog") : page);
  const shows = (text) => page.getByText(text).first().waitFor();
  return {
    shows,
    press: async (name) => button(await front(), name).press("Enter"),
    follow: (name) => link(page, name).press("Enter"),
    type: (label, text) => page.getByLabel(label).last().fill(text),
    /** Waits for a text, and checks that the screen is accessible and fits its width. */
    async checks(text) {
      await shows(text);
      expect(await tab.axe()).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
    },
    isInView: (locator) =>
      locator.evaluate(async (element) => {
        const isShown = () =>
          element.getBoundingClientRect().top >= 0 && element.getBoundingClientRect().top < innerHeight;
        for (let frames = 0; frames < 300 && !isShown(); frames++) await new Promise(requestAnimationFrame);
        return isShown();
      }),
  };
}

describe.if(hasChromium()).each([["a phone in the dark", PHONE]])("from empty to corrected, on %s", (_, screen) => {
  test("a playbook", async () => {
    const HOME = scratch();
    await using web = await startWeb({ env: { HOME, LIBRARIAN_PROBE_TIMEOUT: "1m" } });
    await using tab = await visit(web, "/servers", screen);
    const { shows, press, follow, type, checks } = personAt(tab);
    await checks("No servers yet");
    const chat = scriptedServer({ tools: [tool("send")] });
    writeFiles(HOME, { ".claude.json": JSON.stringify({ mcpServers: { chat: chat.entry } }) });
    await press("Probe servers");
    await shows("indexed, 1 tool");
    await follow("chat");
    await follow("Playbook");
    await press("Write a manifest");
    await type("Manifest, as TOML", 'gotchas = ["Ids are names."');
    await press("Save");
    await checks(/not valid TOML|TOML.*line/i);
    await type("Manifest, as TOML", 'gotchas = ["Ids are names."]');
    await press("Save");
    await tab.page.getByRole("listitem").getByText("Ids are names.").waitFor();
    await press("Edit manifest");
    await type("Manifest, as TOML", 'gotchas = ["Ids are numbers."]');
    await press("Save");
    await tab.page.getByRole("listitem").getByText("Ids are numbers.").waitFor();
    await checks("The manifest is saved.");

    const note = "mcp-servers/chat/notes/a.md";
    writeFiles(web.root, { [note]: "---\ntype: MCP Note\ntool: send\nbasis: inferred\n---\nDown on Sundays.\n" });
    await follow(/^Notes/);
    await checks("Down on Sundays.");
    await press("Correct");
    await type("What is true", "Down on Mondays.");
    await checks("Correct this note");
    await press("Save");
    await shows("The note is corrected.");
    await tab.page.getByRole("heading", { name: "Observed" }).waitFor();
    expect(readFileSync(join(web.root, note), "utf8")).toEndWith("\nDown on Mondays.\n");
    await press("Remove");
    await shows("Remove this note?");
    await press("Remove");
    await shows("No notes yet");
    expect(tab.faults).toEqual([]);
  });

  test("a book", async () => {
    const lines = Array.from(
      { length: 40 },
      (_, at) => `Line ${at} tells how a pin rests on its spring, and why it does.`,
    );
    const pages = [lines.join("\n"), [...lines, "Levers", "A lever lifts."].join("\n")];
    const bytes = readFileSync(
      pdfFile("a.pdf", pages, {
        title: "Locks",
        outline: [
          ["Pins", 1],
          ["Levers", 2],
        ],
      }),
    );
    const long = readFileSync(pdfFile("long.pdf", Array(400).fill(pages[0])));
    await using web = await startWeb({ env: { HOME: scratch({ "a.pdf": bytes, "b.pdf": bytes, "long.pdf": long }) } });
    await using tab = await visit(web, "/books", screen);
    const { page } = tab;
    const { shows, press, follow, type, checks, isInView } = personAt(tab);
    const add = async (opener, path) => {
      await press(opener);
      await type("Path of the PDF", path);
      await press("Add");
    };
    await checks("No books yet");
    const reading = page.waitForRequest("**/api/books/add");
    await add("Add your first book", "~/long.pdf");
    await reading;
    await press("Cancel");
    // PDFs are read in turn, so the cancelled one would be there before this one.
    await add("Add your first book", "~/a.pdf");
    await shows("Added Locks.");
    expect((await web.api("GET", "/books")).body).toMatchObject([{ file: "a.pdf" }]);

    await follow(/^Levers/);
    await shows("A lever lifts.");
    expect(await isInView(page.locator(".book-start"))).toBe(true);
    expect(await page.locator(".book-start").evaluate((start) => start.nextSibling.textContent)).toStartWith("Levers");
    await checks("A lever lifts.");
    await page.getByRole("navigation", { name: "Breadcrumbs" }).getByText("Books").press("Enter");
    await add("Add a book", "~/b.pdf");
    await checks("It is now listed as b.pdf.");
    await press("Remove");
    await shows("Remove this book?");
    await press("Remove");
    await shows("No books yet");
    expect(tab.faults).toEqual([]);
  });

  test("a catalog", async () => {
    const filler = "Some words.\n\n".repeat(60);
    const guide = `# Guide\n\n${filler}## Zebra crossings\n\nStop.\n\n${filler}## Pelican lights\n\nWait.\n`;
    const body = (day) => `# Ship\n\nShip on ${day}. See [crossings](guide.md#zebra-crossings).\n`;
    const repo = repository({
      "ship/SKILL.md": skill("ship", "Ship a release.", body("Friday")),
      "ship/guide.md": guide,
    });
    const HOME = scratch({ ".claude/skills/tidy/SKILL.md": skill("tidy", "Tidy the desk.") });
    const capabilities = capabilitiesWith();
    await using web = await startWeb({ env: { HOME, LIBRARIAN_CATALOG: capabilities.root } });
    await using tab = await visit(web, "/capabilities", screen);
    const { page } = tab;
    const { shows, press, follow, type, checks, isInView } = personAt(tab);
    await checks("No capabilities yet");
    await press("Import installed skills");
    await shows("Tidy the desk.");
    writeFiles(HOME, { ".claude/skills/tidy/SKILL.md": skill("tidy", "Tidy the whole room.") });
    await shows("Tidy the whole room.");

    await press("Add a source");
    await type("Address", "~/nowhere");
    await press("Add and import");
    await checks("There is nothing at");
    await type("Address", repo.folder);
    await press("Add and import");
    await shows("Ship a release.");
    await type("Search capabilities", "pelican");
    await checks(/guide.md ›/);
    await follow(/^guide.md ›/);
    expect(await isInView(heading(page, "Pelican lights"))).toBe(true);
    await follow("SKILL.md");
    await press("Rendered");
    await follow("crossings");
    expect(await isInView(heading(page, "Zebra crossings"))).toBe(true);

    capabilities.review("pack-ship");
    repo.commit({ "ship/SKILL.md": skill("ship", "Ship a release.", body("Monday")) });
    await page.goto("/capabilities/sources");
    await page.getByRole("button", { name: "Sync" }).last().press("Enter");
    await checks("changed: SKILL.md");
    await follow("See the changes");
    await checks("Monday");
    await press("Accept");
    await shows("Since your review");
    await checks("Friday");
    await page.goto("/capabilities/sources");
    await press("Remove");
    await shows("Remove the source installed?");
    await press("Remove");
    await shows("Removed the source installed.");
    expect(capabilities.ids()).toEqual(["installed-tidy", "pack-ship"]);
    expect(tab.faults).toEqual([]);
  });
});
