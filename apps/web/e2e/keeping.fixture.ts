import { expect } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { button } from "./scenes.fixture.ts";

export const note = (title, body, more = "") => `---\ntype: Fact\ntitle: ${title}\n${more}---\n\n${body}\n`;

/** A file of the bundle as text, or null. */
export const stored = (web, path) => (existsSync(web.root + path) ? readFileSync(web.root + path, "utf8") : null);

/** The same without its `generated` line, which must name a person. */
export function savedByPerson(web, path) {
  const stamp = /^generated: .*human:.*\r?\n/m;
  expect(stored(web, path)).toMatch(stamp);
  return stored(web, path).replace(stamp, "");
}

/** Presses a button of the open dialog, and waits for the dialog to close. */
export async function answer(page, name) {
  await button(page.getByRole("dialog"), name).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Presses a button of the open dialog, and waits for it to say why that failed. */
export async function refused(page, name, words) {
  await button(page.getByRole("dialog"), name).click();
  await page.getByRole("dialog").getByRole("alert").getByText(words).waitFor();
}

/**
 * Expects the page to have no serious axe finding and to fit, wide and light and then narrow and dark.
 * With `SCREENSHOTS` set to a folder, it saves a picture of each there.
 */
export async function expectFinished(tab, name) {
  for (const [width, colorScheme] of [
    [360, "dark"],
    [1280, "light"],
  ]) {
    await tab.page.setViewportSize({ width, height: 860 });
    await tab.page.emulateMedia({ colorScheme });
    const findings = await tab.axe();
    const overflow = await tab.page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    if (process.env.SCREENSHOTS) await tab.shot(`${process.env.SCREENSHOTS}/${name}-${width}.png`);
    expect({ name, width, findings, overflow }).toEqual({ name, width, findings: [], overflow: 0 });
  }
}
