import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { hasChromium, startWeb, visit } from "../../../test/support/browser.ts";
import { omp } from "../../../test/support/harnesses.ts";
import { startModel } from "../../../test/support/model.ts";
import { scratch, snapshot } from "../../../test/support/scratch.ts";
import { workerEnv, write } from "../../../test/support/workers.ts";
import { button, CORRECTION, confirm, DREAM, EXAMPLE, heading, INBOX_NOTE, link } from "./scenes.fixture.ts";

// The pages are the same on every harness, so they run on the quickest.
describe.if(hasChromium() && omp.available())("a person's day", () => {
  const start = (model, files = {}) => startWeb({ bundle: EXAMPLE, files, env: workerEnv(omp, model, scratch()) });
  const fileOf = (web, path) => readFileSync(web.root + path, "utf8");
  const withoutLog = (web) => ({ ...snapshot(web.root), "/log.md": "" });

  test("sign in, search, read, edit, verify, chat, undo and deauthorize", async () => {
    const answering = Promise.withResolvers();
    using model = startModel(({ step }) => (step < 2 ? CORRECTION[step] : answering.promise.then(() => CORRECTION[2])));
    await using web = await start(model);
    await using tab = await visit(web, "/chat", { signedIn: false });
    const { page } = tab;

    await heading(page, "Sign in to read this memory").waitFor();
    expect(await page.getByLabel("Message").count()).toBe(0);
    await page.goto(web.output.match(/http:\S+#token=\S+/)[0]);
    await button(page, "Deauthorize").waitFor();
    expect(page.url()).not.toContain("token");

    await page.keyboard.press("/");
    await page.keyboard.type("flush the cache after a rollb");
    await page.keyboard.press("Enter");
    await heading(page, "Rolling back").waitFor();
    await link(page, "each one works with the previous release").click();
    await heading(page, "Deploying").waitFor();
    expect(page.url()).toBe(`${web.url}/read/runbooks/deploy.md#steps`);

    await link(page, "Edit").click();
    const editor = page.getByLabel("Markdown");
    await editor.fill((await editor.inputValue()).replace("20 mm", "25 mm"));
    await button(page, "Changes").click();
    expect(await page.locator("ins").allTextContents()).toEqual(["25"]);
    await button(page, "Save").click();
    await page.getByText("Unverified").waitFor();
    expect(fileOf(web, "/runbooks/deploy.md")).toContain("less than 25 mm");
    await confirm(page, "Mark verified");
    await page.getByText("Human-reviewed", { exact: true }).waitFor();
    await link(page, "History").click();
    await link(page, "Edited Deploying").waitFor();
    expect(await tab.axe()).toEqual([]);

    const decision = fileOf(web, "/decisions/deploy-window.md");
    await link(page, "Chat").click();
    await page.getByLabel("Message").fill("We deploy on Mondays now, not Tuesdays.");
    await page.keyboard.press("Enter");
    await page.getByText("Edited", { exact: true }).waitFor();
    expect(fileOf(web, "/decisions/deploy-window.md")).toBe(decision);
    answering.resolve();
    await page.locator("ins", { hasText: "Mondays" }).waitFor();
    expect(fileOf(web, "/decisions/deploy-window.md")).toContain("Mondays and Thursdays");
    expect(await tab.axe()).toEqual([]);
    await confirm(page, "Undo");
    await link(page, "was undone").waitFor();
    expect(fileOf(web, "/decisions/deploy-window.md")).toBe(decision);

    await link(page, "Trace").click();
    await page.getByText("3 tool steps").waitFor();
    expect(await page.locator(".figures").innerText()).toMatch(/deep[\s\S]*Tokens\s+330/);
    expect(await tab.axe()).toEqual([]);

    await button(page, "Deauthorize").click();
    await button(page, "Sign in").waitFor();
    expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toMatch(/token|Mondays/);
    expect(tab.faults).toEqual([]);
  });

  test("a dream is reviewed, applied and rolled back", async () => {
    using model = startModel(DREAM);
    await using web = await start(model, INBOX_NOTE);
    const before = withoutLog(web);
    // With DREAMS_IMAGE set, this test takes the README's picture.
    const image = process.env.DREAMS_IMAGE;
    await using tab = await visit(web, "/dreams", {
      signedIn: true,
      width: 1440,
      height: 1030,
      scale: image ? 1.5 : 1,
    });
    const { page } = tab;

    await button(page, "Dream now").click();
    await heading(page, "Lengthen the canary wait in the deploy runbook").waitFor();
    await page.getByText("has not been filed").waitFor();
    await link(page, "proposed changes").waitFor();
    expect(await page.locator("ins").allTextContents()).toEqual(expect.arrayContaining(["three", "18", "15"]));
    expect(withoutLog(web)).toEqual(before);
    expect(await tab.axe()).toEqual([]);
    if (image)
      await page
        .locator(".toast")
        .waitFor({ state: "detached" })
        .then(() => tab.shot(image));

    await link(page, "Trace").click();
    await page.getByText("canary readings deploy").waitFor();
    await button(page, "Apply").click();
    await button(page, "Cancel").click();
    expect(withoutLog(web)).toEqual(before);
    await confirm(page, "Apply");
    await page.getByText("Applied", { exact: true }).waitFor();
    expect(fileOf(web, "/runbooks/deploy.md")).toContain("three readings");

    await confirm(page, "Roll back");
    await page.getByText("Rolled back", { exact: true }).waitFor();
    expect(withoutLog(web)).toEqual(before);
    expect(tab.faults).toEqual([]);
  });

  test.each([
    ["Update", "What has changed?", "We deploy on Mondays now, not Tuesdays."],
    ["Maintain", "Focus (optional)", "Check the deploy days."],
  ])("%s hands the person's words to a worker, and its proposal waits to be applied", async (name, field, words) => {
    using model = startModel(CORRECTION);
    await using web = await start(model);
    const before = snapshot(web.root);
    await using tab = await visit(web, "/dreams", { signedIn: true });
    const { page } = tab;

    await button(page, name).click();
    await page.getByLabel(field).fill(words);
    expect(await tab.axe()).toEqual([]);
    await button(page, "Propose").click();
    await page.getByRole("region", { name: "Changes to /decisions/deploy-window.md" }).waitFor();
    expect(JSON.stringify(model.requests[0])).toContain(words);
    expect(snapshot(web.root)).toEqual(before);
    await confirm(page, "Apply");
    await page.getByText("Applied", { exact: true }).waitFor();
    expect(fileOf(web, "/decisions/deploy-window.md")).toContain("Mondays and Thursdays");
    expect(tab.faults).toEqual([]);
  });

  test("a guided add that fails keeps its words, and its proposal can be rejected", async () => {
    using model = startModel([{ status: 401 }]);
    await using web = await start(model);
    const before = snapshot(web.root);
    await using tab = await visit(web, "/dreams", { signedIn: true });
    const { page } = tab;

    await button(page, "Add").click();
    await page.getByLabel("What should be remembered?").fill("Staging is rebuilt nightly.");
    expect(await tab.axe()).toEqual([]);
    await button(page, "Propose").click();
    await button(page, "Try again").click();
    expect(await page.getByLabel("What should be remembered?").inputValue()).toBe("Staging is rebuilt nightly.");

    model.script = [{ calls: [write("/systems/staging.md", "Staging is rebuilt nightly.")] }, "Add staging."];
    await button(page, "Propose").click();
    await page.getByRole("region", { name: "Changes to /systems/staging.md" }).waitFor();
    await confirm(page, "Reject");
    await page.getByText("Rejected", { exact: true }).waitFor();
    expect(snapshot(web.root)).toEqual(before);
    expect(tab.faults).toEqual([]);
  });
});
