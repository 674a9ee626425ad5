import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { claimItems } from "@librarian/memory/recall";
import { hasChromium, startWeb, visit } from "../../../test/support/browser.ts";
import { writeFiles } from "../../../test/support/scratch.ts";
import { answer, expectFinished, note, refused, savedByPerson, stored } from "./keeping.fixture.ts";
import { button, confirm, heading, link } from "./scenes.fixture.ts";

async function choose(page, action) {
  await button(page, "More actions").click();
  await button(page, action).click();
}

describe.if(hasChromium())("keeping a memory", () => {
  test("a first note is written, moved, deprecated, deleted, brought back and forgotten", async () => {
    await using web = await startWeb();
    await using tab = await visit(web, "/");
    const { page } = tab;
    await expectFinished(tab, "welcome");
    await page.goto("/dreams");
    await page.getByText("Waiting for a harness").waitFor();
    await page.goto("/search");
    await heading(page, "There is nothing to search yet").waitFor();
    await page.goto("/");
    await button(page, "New note").click();
    await page.getByLabel("Title").fill("Zürich: office");
    await page.getByRole("combobox", { name: "Folder" }).fill("../out");
    await refused(page, "Write it", "paths stay inside the bundle");
    await expectFinished(tab, "new-note");
    await page.getByRole("combobox", { name: "Folder" }).fill("places \\");
    await page.keyboard.press("Enter");
    await page.locator("textarea:focus").waitFor();
    await page.keyboard.type("Ring the quokka bell.\n");
    const { promise: answered, resolve: letAnswer } = Promise.withResolvers();
    await page.route("**/api/concept?*", (route) => answered.then(() => route.continue()));
    await page.keyboard.press("Control+s");
    await page.locator("textarea.editor").waitFor({ state: "detached" });
    expect(await page.getByText("Not found").count()).toBe(0);
    letAnswer();
    await heading(page, "Zürich: office").waitFor();
    const text = '---\ntype: Note\ntitle: "Zürich: office"\n---\n\nRing the quokka bell.\n';
    expect(savedByPerson(web, "/places/zürich-office.md")).toBe(text);

    writeFiles(web.root, { "b.md": note("B", "See [it](places/zürich-office.md).") });
    await link(page.getByRole("complementary"), "B").waitFor();
    await button(page, "More actions").press("Enter");
    await expectFinished(tab, "menu");
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await page.getByLabel("Path").fill("/b.md");
    await refused(page, "Apply", "/b.md exists");
    await expectFinished(tab, "move");
    await page.getByLabel("Path").fill("/office.md");
    await page.getByLabel("Title").fill("Office");
    await answer(page, "Apply");
    await heading(page, "Office").waitFor();
    expect(stored(web, "/places/zürich-office.md")).toBe(null);
    expect(stored(web, "/b.md")).toBe(note("B", "See [it](office.md)."));
    await link(page, "History").click();
    await link(page, "Created Zürich: office").waitFor();
    await expectFinished(tab, "history");

    await link(page.locator("main"), "Read").click();
    await choose(page, "Deprecate");
    await answer(page, "Deprecate");
    await page.getByText("This is kept for the record").waitFor();
    const deprecated = stored(web, "/office.md");
    expect(deprecated).toContain("status: deprecated\n");

    await choose(page, "Delete");
    await page.getByText("The links to it from 1 note will break").waitFor();
    writeFiles(web.root, { "office.md": `${deprecated}An agent's addition.\n` });
    await refused(page, "Delete", "nothing was written");
    await answer(page, "Cancel");
    await page.getByText("An agent's addition").waitFor();
    await choose(page, "Delete");
    await answer(page, "Delete");
    expect(stored(web, "/office.md")).toBe(null);
    await link(page, "Deleted Office").waitFor();
    await expectFinished(tab, "deleted");
    await confirm(page, "Undo");
    await page.getByText("Undone.").waitFor();
    expect(stored(web, "/office.md")).toBe(`${deprecated}An agent's addition.\n`);

    await link(page.locator("main"), "Read").click();
    await choose(page, "Forget");
    await button(page.getByRole("dialog"), "Forget").click();
    expect(stored(web, "/office.md")).not.toBe(null);
    await page.getByLabel("cannot be undone").check();
    await expectFinished(tab, "forget");
    await answer(page, "Forget");
    const files = readdirSync(web.root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const holding = files.filter(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`).includes("quokka"));
    expect(holding.map(({ name }) => name)).toEqual([]);
    expect(tab.faults).toEqual([]);
  });

  test("each kind of problem is settled from its entry, and notes without a type get one quiet line", async () => {
    const hub = "[[stale]] [[marks]] [[latin]] [[tags]] [[vault]] [[plain]] [gone](/gone.md)";
    await using web = await startWeb({
      files: {
        "hub.md": note("Hub", hub),
        "hub.conflict-abc123.md": note("Hub", `${hub}\n\nNewer.`),
        "marks.md": note("Marks", "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs"),
        "stale.md": note("Stale", "Old.", "stale_after: 2020-01-01T00:00:00Z\n"),
        "alone.md": note("Alone", "Nobody links here."),
        "inbox/n.md": "---\ntype: Inbox Note\ntitle: Captured\nstatus: draft\n---\n\nAbout [[hub]].\n",
        "latin.md": Buffer.from(note("Latin", "café"), "latin1"),
        "tags.md": note("Tags", "Text.", "tags: a, b\n"),
        "vault.md": "Just words.\n",
        "plain.md": "---\naliases: [p]\n---\nMore words.\n",
      },
    });
    await using tab = await visit(web, "/read/vault.md");
    const { page } = tab;
    const settle = (path, action) =>
      page
        .getByRole("group", { name: `Settle ${path}` })
        .getByText(action, { exact: true })
        .first()
        .click();
    const save = async (text) => {
      await page.getByLabel("Markdown").fill(text);
      await button(page, "Save").click();
      await page.waitForURL("**/read/**");
      await page.goto("/problems");
    };
    expect(await page.locator(".notice").count()).toBe(0);
    await page.goto("/problems");
    await page.getByText("2 notes have no type").waitFor();
    expect(await page.locator(".list").getByText("/vault.md").count()).toBe(0);
    await expectFinished(tab, "problems");

    await settle("/hub.conflict-abc123.md", "Compare");
    await page.getByLabel("The second version").check();
    await expectFinished(tab, "versions");
    await answer(page, "Keep it");
    expect(savedByPerson(web, "/hub.md")).toBe(note("Hub", `${hub}\n\nNewer.`));
    expect(stored(web, "/hub.conflict-abc123.md")).toBe(null);

    await settle("/stale.md", "Still true");
    await page.getByLabel("Check it again on").fill("2021-01-01");
    await refused(page, "Still true", "Choose a later day");
    await expectFinished(tab, "still-true");
    await page.getByLabel("Check it again on").fill("2999-01-01");
    await answer(page, "Still true");
    expect(stored(web, "/stale.md")).toBe(note("Stale", "Old.", "stale_after: 2999-01-01T00:00:00Z\n"));

    await settle("/alone.md", "Link");
    await page.getByLabel("Find a note").fill("hub");
    await page.getByLabel("Hub /hub.md").check();
    await expectFinished(tab, "link");
    await answer(page, "Link");
    expect(savedByPerson(web, "/alone.md")).toBe(note("Alone", "Nobody links here.\n\nSee also [Hub](/hub.md)."));

    await settle("/inbox/n.md", "File");
    await answer(page, "File");
    expect(stored(web, "/n.md")).toBe("---\ntype: Note\ntitle: Captured\n---\n\nAbout [[hub]].\n");

    await settle("/latin.md", "Convert");
    await answer(page, "Convert");
    expect(stored(web, "/latin.md")).toBe(note("Latin", "café"));

    await settle("/hub.md", "Write the missing note");
    await save(note("Gone", "Here now."));
    await settle("/marks.md", "Edit");
    await save(note("Marks", "two"));
    await settle("/tags.md", "Edit");
    expect(await page.locator("textarea:focus").evaluate((area) => area.value.slice(area.selectionStart))).toStartWith(
      "tags:",
    );
    await save(note("Tags", "Text.", "tags: [a, b]\n"));
    await heading(page, "All is in order").waitFor();
    await expectFinished(tab, "in-order");

    await web.api("POST", "/move", {
      path: "/n.md",
      hash: (await web.api("GET", "/concept?path=/n.md")).body.hash,
      to: "/m.md",
    });
    writeFiles(web.root, { "late.md": note("Late", "[it](/n.md)") });
    await heading(page, "Broken links 1").waitFor();
    await button(page, "Repair").click();
    await heading(page, "All is in order").waitFor();
    expect(stored(web, "/late.md")).toBe(note("Late", "[it](/m.md)"));

    await confirm(page, "Add types");
    await page.getByText("Gave 2 notes the type Note").waitFor();
    expect(stored(web, "/vault.md")).toMatch(/^---\ntype: Note\n---\n+Just words\.\n$/);
    expect(tab.faults).toEqual([]);
  });

  test("a waiting pin is accepted only as it was shown, and the page shows the brief and what was given", async () => {
    const waiting = (body) => note("Tabs", body, "pinned: true\npinned_by: agent\n");
    await using web = await startWeb({
      files: {
        "tabs.md": waiting("Indent with tabs."),
        "api.md": note("Retries", "Retry three times.", "project: red/api\n"),
      },
    });
    await using tab = await visit(web, "/agents");
    const { page } = tab;
    const brief = page.locator(".brief pre").first();
    expect(await brief.innerText()).not.toContain("Indent");
    await expectFinished(tab, "agents-waiting");
    await button(page, "Accept").click();
    await page.getByRole("dialog").getByText("Indent with tabs.").waitFor();
    await expectFinished(tab, "pin");
    writeFiles(web.root, { "tabs.md": waiting("Indent with spaces.") });
    await refused(page, "Pin", "nothing was written");
    await answer(page, "Cancel");
    await button(page, "Accept").click();
    await answer(page, "Pin");
    await brief.getByText("Indent with spaces.").waitFor();
    expect(stored(web, "/tabs.md")).toBe(note("Tabs", "Indent with spaces.", "pinned: true\n"));

    await page.goto("/read/api.md");
    await choose(page, "Pin");
    await answer(page, "Pin");
    await page.goto("/agents");
    expect(await brief.innerText()).not.toContain("Retry");
    await page.getByLabel("Project").selectOption("red/api");
    await brief.getByText("Retry three times.").waitFor();
    const occasion = { conversation: "1", client: "codex", project: "red/api", moment: "prompt" };
    claimItems(web.root, occasion, [{ path: "/api.md", version: "1", printed: "" }]);
    await page.getByText("To codex in red/api, for a prompt").waitFor();
    await expectFinished(tab, "agents");
    await button(page.getByRole("group", { name: "Pin of Retries" }), "Unpin").click();
    await answer(page, "Unpin");
    expect(stored(web, "/api.md")).toBe(note("Retries", "Retry three times.", "project: red/api\n"));
    expect(tab.faults).toEqual([]);
  });

  test("prose in an index.md is read without a concept's actions, and the page says where to edit it", async () => {
    await using web = await startWeb({
      files: { "a.md": note("A", "One."), "index.md": "# Home\n\nMind the quokka.\n" },
    });
    await using tab = await visit(web, "/search?q=quokka");
    const { page } = tab;
    const actions = page.locator(".concept-page").getByText(/^(?:Edit|History|Mark verified|Unverified|Write it)$/);
    await page.locator("a.hit").click();
    await page.getByText(`${web.root}/index.md`).waitFor();
    await expectFinished(tab, "reserved");
    for (const [path, words] of [
      ["/edit/index.md", "Mind the quokka."],
      ["/read/log.md", "There is no /log.md"],
    ]) {
      expect(await actions.count()).toBe(0);
      await page.goto(path);
      await page.locator(".concept-page p", { hasText: words }).waitFor();
    }
    expect(await actions.count()).toBe(0);
    expect(tab.faults).toEqual([]);
  });

  test("a hit opened by keyboard takes the focus, an outdated link signs nobody out, and the graph ignores accents", async () => {
    await using web = await startWeb({
      files: { "z.md": note("Zürich", "By the lake. [[b]]"), "b.md": note("Bern", "Bears.") },
    });
    await using tab = await visit(web, "/");
    const { page } = tab;
    for (const title of ["Bern", "Zürich"]) {
      await page.keyboard.press("/");
      await page.getByRole("combobox", { name: "Search the memory" }).fill(title);
      await page.keyboard.press("Enter");
      await page.locator("h1:focus", { hasText: title }).waitFor();
    }
    await page.goto("/graph#token=outdated");
    await page.getByText("That sign-in link was ignored").waitFor();
    await button(page, "Deauthorize").waitFor();
    await page.getByLabel("Find a concept").fill("zurich");
    await link(page, "Bern").waitFor({ state: "detached" });
    expect(await link(page, "Zürich").count()).toBe(1);
    await page.goto("/search?q=nothing+like+it&tag=x");
    await expectFinished(tab, "no-hits");
    await page.goto("/read/missing.md");
    await expectFinished(tab, "absent");
    expect(tab.faults).toEqual([]);
  });
});
