import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { hasChromium, startWeb, visit } from "../../../test/support/browser.ts";
import { omp } from "../../../test/support/harnesses.ts";
import { startModel } from "../../../test/support/model.ts";
import { scratch, snapshot, writeFiles } from "../../../test/support/scratch.ts";
import { workerEnv, write } from "../../../test/support/workers.ts";
import { importOf } from "../src/service.fixture.ts";
import { button, confirm, heading, link } from "./scenes.fixture.ts";

const note = (title, body) => `---\ntype: Fact\ntitle: ${title}\n---\n\n${body}\n`;
const FILES = {
  "cache.md": note("Cache", "Redis, beside the [queue](/queue.md)."),
  "queue.md": note("Queue", "NATS."),
  "deploy.md": note("Production deploy schedule", "Deploys are on Thursdays. See the [queue](/queue.md)."),
  "deploy-2.md": note("Schedule, production deploy", "They start at 14:00. See the [queue](/queue.md)."),
};
const call = (name, args) => ({ name, args });
const append = (path, text) => call("patch_concept", { path, append: text, log_summary: `Added “${text}”` });
const TIDY = [
  { calls: [call("read_concept", { path: "/deploy-2.md" })] },
  {
    calls: [
      append("/cache.md", "It holds 512 MB."),
      append("/queue.md", "It has three nodes."),
      call("move_concept", { path: "/deploy-2.md", new_path: "/times.md", log_summary: "Named for its subject" }),
    ],
  },
  "Rename a schedule, and record two sizes.",
];
const never = () => new Promise(() => {});
const fileOf = (web, path) => readFileSync(web.root + path, "utf8");
const diffOf = (page, path) => page.getByRole("region", { name: `Changes to ${path}` });

/** No serious finding and no sideways scrolling, wide and light, then narrow and dark. `SHOTS` keeps pictures. */
async function inspect(tab, name) {
  for (const [width, colorScheme] of [
    [390, "dark"],
    [1280, "light"],
  ]) {
    await tab.page.setViewportSize({ width, height: 860 });
    await tab.page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    if (process.env.SHOTS) await tab.shot(`${process.env.SHOTS}/${name}-${width}.png`);
    expect(await tab.axe()).toEqual([]);
    expect(await tab.page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  }
}

describe.if(hasChromium() && omp.available())("with a worker", () => {
  const start = (model) => startWeb({ files: FILES, env: workerEnv(omp, model, scratch()) });

  test("a dream is edited, overtaken, applied in part, redone, sent back and applied", async () => {
    using model = startModel(TIDY);
    await using web = await start(model);
    await using tab = await visit(web, "/dreams");
    const { page } = tab;
    await inspect(tab, "empty");
    await button(page, "Look for something to tidy").click();

    await button(page, "Edit /queue.md").press("Enter");
    const box = page.getByLabel("Proposed text of /queue.md");
    const proposed = await box.inputValue();
    await box.fill(proposed.replace("type: Fact", "type: ["));
    await button(page, "Save to the proposal").click();
    await page.getByText("The frontmatter cannot be read").waitFor();
    await box.fill(proposed.replace("three", "five"));
    await page.reload();
    expect(await box.inputValue()).toContain("five nodes");
    await inspect(tab, "edit");
    await button(page, "Save to the proposal").click();
    await page.locator(".diff-line.added", { hasText: "five nodes" }).waitFor();
    expect(fileOf(web, "/queue.md")).toBe(FILES["queue.md"]);

    const agents = `${FILES["cache.md"]}\nAn agent's line.\n`;
    writeFiles(web.root, { "cache.md": agents, "late.md": note("Late", "See [the times](/deploy-2.md).") });
    await page.getByText("The others still can").waitFor();
    await page.getByText("Applying it breaks that link").waitFor();
    await page.getByRole("checkbox", { name: "times.md" }).press("Space");
    await inspect(tab, "overtaken");
    await button(page, "Apply 1 of 4").click();
    await button(page.getByRole("dialog"), "Apply").click();
    await heading(page, "3 files changed").waitFor();
    expect(fileOf(web, "/queue.md")).toMatch(/by: "?human:.*five nodes/s);
    expect(snapshot(web.root)).toMatchObject({ "/cache.md": agents, "/deploy-2.md": FILES["deploy-2.md"] });

    model.script = [{ calls: [append("/cache.md", "It holds 512 MB.")] }, "Rename a schedule, and record a size."];
    await button(page, "Redo").click();
    await heading(page, "Rename a schedule, and record a size").waitFor();

    model.script = [{ status: 401 }];
    await page.getByRole("checkbox", { name: "cache.md" }).uncheck();
    await button(page, "Send back").click();
    await page.getByLabel("What should it change?").fill("Keep both, and link them.");
    await inspect(tab, "send-back");
    await button(page.getByRole("dialog"), "Send back").click();
    await page.getByRole("alert").waitFor();
    model.script = [{ calls: [append("/deploy.md", "[Times](/deploy-2.md)")] }, "Link the schedules."];
    await confirm(page, "Send back");
    await heading(page, "Link the schedules").waitFor();
    expect(model.requests.at(-1).prompt).toContain("Keep both, and link them.");
    await confirm(page, "Apply");
    await button(page, "Roll back").waitFor();
    expect(fileOf(web, "/cache.md")).toMatch(/An agent's line.*512 MB/s);
    expect(fileOf(web, "/deploy.md")).toContain("[Times](/deploy-2.md)");
    expect(fileOf(web, "/deploy-2.md")).toBe(FILES["deploy-2.md"]);
    expect(tab.faults).toEqual([]);
  });

  test("a dream that hangs shows its steps and is cancelled; a rejected one's finding is raised again", async () => {
    using model = startModel(({ step }) => (step < 2 ? TIDY[step] : never()));
    await using web = await start(model);
    const before = snapshot(web.root);
    await using tab = await visit(web, "/dreams");
    const { page } = tab;
    await button(page, "Dream now").click();
    await page.locator(".steps").getByText("Moved").waitFor();
    expect(await page.getByRole("timer").innerText()).toMatch(/\d s$/);
    expect(await button(page, "Import").isEnabled()).toBe(true);
    await inspect(tab, "running");
    await button(page, "Cancel").click();
    await page.getByText("Nothing was proposed. It was cancelled").waitFor();

    model.script = TIDY;
    await button(page, "Dream now").click();
    await confirm(page, "Reject");
    await heading(page, "Silenced").waitFor();
    await inspect(tab, "silenced");
    await button(page, "Raise again").click();
    await heading(page, "Silenced").waitFor({ state: "detached" });
    expect((await web.api("GET", "/dreams/signals")).body).toMatchObject([{ kind: "duplicate" }]);
    expect(snapshot(web.root)).toEqual(before);
    expect(tab.faults).toEqual([]);
  });

  test("a chat says when nothing was written, tells the worker of an undo, and marks a missing citation", async () => {
    const writing = { calls: [write("/staging.md", "Staging is rebuilt nightly.")] };
    using model = startModel([writing, { status: 401 }]);
    await using web = await start(model);
    await using tab = await visit(web, "/traces");
    const { page } = tab;
    const say = (text) =>
      page
        .getByLabel("Message")
        .fill(text)
        .then(() => page.keyboard.press("Enter"));
    await inspect(tab, "no-traces");
    await link(page, "Ask in a chat").click();
    await inspect(tab, "no-chat");
    await say("Staging is rebuilt nightly.");
    await page.getByRole("alert").getByText("Nothing was written.").waitFor();
    await page.getByText("Writing was discarded:").waitFor();
    expect(existsSync(`${web.root}/staging.md`)).toBe(false);

    model.script = [writing, "Stored."];
    await button(page, "Try again").click();
    await confirm(page, "Undo");
    await link(page, "was undone").waitFor();
    model.script = ["Nightly, says [Staging](/staging.md)."];
    await say("When is it rebuilt?");
    await page.getByText("The answer names /staging.md, which does not exist.").waitFor();
    expect(await page.locator("a.broken").innerText()).toBe("Staging");
    expect(model.requests.at(-1).prompt).toContain('"content":"Stored.","undone":true');
    await inspect(tab, "chat");
    expect(tab.faults).toEqual([]);
  });
});

describe.if(hasChromium())("import and export", () => {
  async function upload(page, name, content) {
    await button(page, "Import").click();
    await page.getByLabel("Export file").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
    await button(page, "Propose").click();
  }

  test("a note and an export with a BOM are imported, other files are told why not, and skipped files are named", async () => {
    await using web = await startWeb({ files: { ...FILES, ".obsidian/app.json": "{}" } });
    await using tab = await visit(web, "/dreams");
    const { page } = tab;
    await upload(page, "empty.json", "");
    await page.getByText("empty.json is empty").waitFor();
    await upload(page, "notes.txt", "Words");
    await page.getByText("notes.txt is not an export").waitFor();
    await upload(page, "Zürich trip.md", "# Trip\r\n\r\nBy train.\r\n");
    await confirm(page, "Apply");
    await button(page, "Roll back").waitFor();
    expect(fileOf(web, "/Zürich trip.md")).toBe("# Trip\r\n\r\nBy train.\r\n");

    const concepts = [{ path: "/new.md", raw: note("New", "Text.") }];
    await upload(page, "export.json", `\ufeff${JSON.stringify({ schemaVersion: "librarian.bundle.v1", concepts })}`);
    await confirm(page, "Apply");
    await button(page, "Roll back").waitFor();
    expect(fileOf(web, "/new.md")).toBe(concepts[0].raw);
    await button(page, "Export").click();
    await page.getByText("The export leaves out 1 file. /.obsidian").waitFor();
    await inspect(tab, "export");
    expect(tab.faults).toEqual([]);
  });

  test("a proposal that changes while its confirmation is open is not applied", async () => {
    await using web = await startWeb();
    const { id, digest } = (await web.api("POST", "/dreams/guided", importOf({ "/a.md": "Shown.\n" }))).body.proposal;
    await using tab = await visit(web, "/dreams");
    const { page } = tab;
    await button(page, "Apply").click();
    await web.api("POST", `/dreams/${id}/edit`, { digest, path: "/a.md", raw: "Slipped in.\n" });
    await page.getByText("Slipped in.").waitFor();
    await button(page.getByRole("dialog"), "Apply").click();
    await page.getByText("not those that were shown").waitFor();
    expect(existsSync(`${web.root}/a.md`)).toBe(false);
    await page.keyboard.press("Escape");
    await confirm(page, "Apply");
    await button(page, "Roll back").waitFor();
    expect(fileOf(web, "/a.md")).toBe("Slipped in.\n");
  });

  test("pictures get thumbnails and sizes, a long text loads on request, and one group of many is applied", async () => {
    await using web = await startWeb();
    await using tab = await visit(web, "/dreams");
    const { page } = tab;
    const jpeg = Buffer.concat([await page.screenshot({ type: "jpeg" }), Buffer.alloc(2_000_000)]);
    const files = [1, 2, 3, 4, 5, 6].map((n) => ({
      path: `/img/${n}.jpg`,
      raw: jpeg.toString("base64"),
      encoding: "base64",
    }));
    const concepts = Array.from({ length: 40 }, (_, n) => ({
      path: `/notes/${n}.md`,
      raw: note(`Note ${n}`, "Text."),
    }));
    concepts.push({ path: "/a-long.md", raw: note("Long", `The start.\n${"word ".repeat(20_000)}`) });
    await upload(page, "export.json", JSON.stringify({ schemaVersion: "librarian.bundle.v1", concepts, files }));

    await diffOf(page, "/img/1.jpg")
      .getByText(/^2(\.\d)? MB/)
      .scrollIntoViewIfNeeded();
    await page.waitForFunction(() => document.querySelector("canvas").width > 280);
    const { pendingId } = (await web.api("GET", "/dreams/status")).body;
    expect(JSON.stringify((await web.api("GET", `/dreams/${pendingId}/review`)).body).length).toBeLessThan(30_000);
    await inspect(tab, "pictures");
    await button(page, "Show the diff").click();
    await page.getByText("The start.").waitFor();

    await button(page, "Untick all").click();
    await page.getByRole("checkbox", { name: "2.jpg" }).check();
    await button(page, "Next").click();
    await page.getByRole("checkbox", { name: /\/ ?9\.md/ }).check();
    await button(page, "Apply 2 of 47").click();
    await button(page.getByRole("dialog"), "Apply").click();
    await heading(page, "45 files changed").waitFor();
    expect(readFileSync(`${web.root}/img/2.jpg`).equals(jpeg)).toBe(true);
    expect(
      Object.keys(snapshot(web.root))
        .filter((path) => !/index|log/.test(path))
        .sort(),
    ).toEqual(["/img/2.jpg", "/notes/9.md"]);
    expect(tab.faults).toEqual([]);
  });
});
