import { describe, expect, test } from "bun:test";
import { LOCKS, pdfFile } from "../../../packages/books/src/library.fixture.ts";
import { hasChromium, settled, startWeb, visit } from "../../../test/support/browser.ts";

const MARKUP = '<img src="http://127.0.0.1:9/a.png" onerror="alert(1)"> [a](javascript:alert(1))';

describe.if(hasChromium())("the Books view", () => {
  test("a person adds a book, finds a page, turns pages and removes it", async () => {
    await using web = await startWeb();
    await using tab = await visit(web, "/books", { signedIn: true });
    const { page } = tab;
    const press = (name) => page.getByRole("button", { name, exact: true }).last().click();
    await page.getByText("No books yet").waitFor();

    await press("Add a book");
    await page.getByLabel("Path of the PDF").fill(pdfFile("locked.pdf", ["a"], { password: "secret" }));
    await press("Add");
    await page.getByText("is encrypted").waitFor();
    await page.getByLabel("Path of the PDF").fill(pdfFile("locks.pdf", LOCKS));
    await page.getByLabel("Shelf").fill("trades");
    await press("Add");
    await page.getByText("The driver pin rests").waitFor();

    await press("Next page");
    await page.getByText("This page has no text").waitFor();
    await page.getByRole("navigation", { name: "Contents" }).getByText("Levers").click();
    await page.getByRole("heading", { name: "Page 3 (printed 128)" }).waitFor();
    await settled(page);
    expect(await tab.axe()).toEqual([]);

    await page.getByRole("navigation", { name: "Breadcrumbs" }).getByText("Books").click();
    await page.getByText("last read p. 3").waitFor();
    await page.getByLabel("Search the books").fill("stump");
    const hit = page.getByText("The Lock Book, p. 4 (printed 129)");
    await hit.waitFor();
    expect(await tab.axe()).toEqual([]);
    await hit.click();
    expect(await page.locator(".book-text mark").textContent()).toBe("stump");

    await press("Remove");
    await press("Remove");
    await page.getByText("No books yet").waitFor();
    expect(tab.faults).toEqual([]);
  });

  test("a visitor reads markup as text, and can neither add nor remove", async () => {
    await using web = await startWeb();
    const post = (action, body, token) =>
      fetch(`${web.url}/api/books/${action}`, {
        method: "POST",
        headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
        body: JSON.stringify(body),
      });
    const path = pdfFile("暗号.pdf", [MARKUP], { title: MARKUP, outline: [[MARKUP, 1]] });
    expect((await post("add", { path })).status).toBe(401);
    expect((await post("add", { path }, web.token)).status).toBe(200);
    expect((await post("remove", { id: "暗号" })).status).toBe(401);

    await using readOnly = await startWeb({ bundle: web.root, token: null });
    await using tab = await visit(readOnly, "/books/暗号", { width: 390, dark: true });
    expect(await tab.page.locator(".book-text").textContent()).toBe(MARKUP);
    expect(await tab.page.locator("main img").count()).toBe(0);
    expect(await tab.page.getByRole("button", { name: "Remove" }).count()).toBe(0);
    expect(await tab.page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    expect(tab.faults).toEqual([]);
  });
});
