import { expect, test } from "bun:test";
import { note, open, put } from "../../../packages/bundle/src/bundle.fixture.ts";
import { hasChromium, startWeb, visit } from "../../../test/support/browser.ts";
import { button, link } from "./scenes.fixture.ts";

test.if(hasChromium())("a concept's history is shown a page at a time", async () => {
  await using web = await startWeb({ files: { "a.md": note("0") } });
  await using kb = open({}, { root: web.root });
  for (let n = 101; n <= 135; n++) await put(kb, { "/a.md": note(n) }, `Edit ${n}`);
  await using tab = await visit(web, "/history/a.md");
  const { page } = tab;
  await button(page, "Show older changes").click();
  await link(page, "Edit 101").waitFor();
  expect(await page.locator(".timeline > li").count()).toBe(5);
  await button(page, "Show newer changes").click();
  await link(page, "Edit 135").waitFor();
  expect(await page.locator(".timeline > li").count()).toBe(30);
});
