import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { hasChromium, startWeb, visit } from "../../../test/support/browser.ts";
import { writeFiles } from "../../../test/support/scratch.ts";
import { link } from "./scenes.fixture.ts";

const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``;
const SOURCE = `# Tides

High water comes twice a day. ^twice

## Springs

Springs follow the full moon.

- The range is largest ^range
- Currents run hardest

## Neaps

Neaps are gentle.`;

const FILES = {
  ".obsidian/app.json": "{}",
  "media/2026/Chart.svg":
    '<svg xmlns="http://www.w3.org/2000/svg" width="600" height="200"><rect width="600" height="200" fill="teal"/></svg>',
  "media/tables.pdf": "%PDF-1.4 tables",
  "sea/Tides.md": SOURCE,
  "plain.md": "It costs $5 and $6.\nNo more.",
  "notes/maths.md": String.raw`The product $a*b*c$ costs $5 and $6, in $\ce{H2O}$.

$$
\newcommand{\R}{b}
a
- \R
= \int_0^\infty \frac{x^2}{e^x - 1}\,dx + \sum_{n=1}^{\infty} \frac{1}{n^2} + \alpha + \beta + \gamma + \delta + \epsilon
$$

A slip: $\frak{1}{$ and $\href{javascript:alert(1)}{x}$.`,
  "notes/diagrams.md": [
    fenced("mermaid", "flowchart LR\n  A[Inbox] --> B{Worker?}\n  B -->|yes| C[Filed<br>note]\n  B -->|no| D[Waits]"),
    fenced(
      "mermaid",
      "sequenceDiagram\n  accTitle: A question\n  Agent->>Librarian: ask\n  Librarian-->>Agent: answer",
    ),
    fenced("mermaid", "flowchart LR\n  A --> --> B"),
  ].join("\n\n"),
  "notes/embeds.md": `A ==marked **word**== %%unseen%% about #sea/tides.
A second line, [[Tides#^twice|a block]], [[tables.pdf]] and [[gone.pdf]].

![[chart.svg|200]] ![[gone.png]]

> [!warning]- Do **not** sail
> The bar is dry.

> [!tip]
> Go at slack water.

![[Tides#Springs]]

![[Tides#^range]]

![[Tides#Ebb]]

![[Nowhere]]

![[loop]]`,
  "notes/loop.md": "Round we go.\n\n![[embeds]]",
};

describe.if(hasChromium())("a vault", () => {
  let web = null;
  beforeAll(async () => {
    web = await startWeb({ files: FILES });
  });
  afterAll(() => web.stop());

  /** With SHOTS set to a folder, it also takes screenshots. */
  async function expectSound({ page, axe, faults, shot }, name) {
    for (const [colorScheme, width] of Object.entries({ light: 1280, dark: 375 })) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      await page.setViewportSize({ width, height: 900 });
      if (process.env.SHOTS) await shot(`${process.env.SHOTS}/${name}-${colorScheme}.png`, { fullPage: true });
      expect(await axe()).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    }
    expect(faults).toEqual([]);
  }

  test("a note without maths or diagrams loads neither library", async () => {
    await using tab = await visit(web, "/read/plain.md");
    expect(await tab.page.locator(".document").innerText()).toBe("It costs $5 and $6.\nNo more.");
    const loaded = await tab.page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    expect(loaded.join()).not.toMatch(/katex|diagram/);
  });

  test("formulas are typeset, and a bad one shows its source and the cause", async () => {
    await using tab = await visit(web, "/read/notes/maths.md");
    const note = tab.page.locator(".document");
    expect(await note.locator(".fault").innerText()).toContain("cannot be typeset: Expected '}'");
    expect(await note.locator("code.math").innerText()).toBe("\\frak{1}{");
    const typeset = await note.locator(".katex-html").allTextContents();
    expect(typeset[0]).toBe("a∗b∗c");
    expect(typeset[2]).toStartWith("a−b=");
    expect(await note.innerText()).toContain("costs $5 and $6");
    expect(await note.locator("a").count()).toBe(0);
    await expectSound(tab, "maths");
  });

  test("diagrams are pictures, and a bad one shows its source and the cause", async () => {
    await using tab = await visit(web, "/read/notes/diagrams.md");
    const { page } = tab;
    expect(await page.locator("pre + .fault").first().innerText()).toContain("Parse error on line 2");
    await page.getByAltText("A question").waitFor();
    const pictures = await page
      .locator(".diagram img")
      .evaluateAll((images) =>
        Promise.all(images.map((image) => image.decode().then(() => decodeURIComponent(image.src)))),
      );
    expect(pictures).toEqual([expect.stringContaining("Inbox"), expect.stringContaining("answer")]);
    expect(await page.evaluate(() => document.querySelector("iframe").contentDocument)).toBeNull();
    await expectSound(tab, "diagrams");
  });

  test("embeds, attachments, callouts and tags show as in Obsidian, and what cannot says why", async () => {
    await using tab = await visit(web, "/read/notes/embeds.md");
    const { page } = tab;
    const note = page.locator(".document");
    for (const cause of ["no such heading", "no such note", "embeds itself", "gone.png is missing"]) {
      await note.getByText(cause).waitFor();
    }
    await note.locator(".broken", { hasText: "gone.pdf" }).waitFor();
    const embedded = (index) => note.locator(".embedded > div").nth(index);
    await embedded(0).getByText("full moon").waitFor();
    expect(await embedded(0).innerText()).not.toMatch(/Neaps|twice|\^/);
    expect(await embedded(1).locator("li").innerText()).toBe("The range is largest");
    expect(await note.getByAltText("chart.svg").evaluate((image) => image.width)).toBe(200);
    expect(await note.locator("mark").innerText()).toBe("marked word");
    expect(await note.innerText()).not.toMatch(/unseen|The bar is dry/);
    await note.locator("summary", { hasText: "Do not sail" }).click();
    await note.getByText("The bar is dry.").waitFor();
    await expectSound(tab, "embeds");

    const [saved] = await Promise.all([page.waitForEvent("download"), link(page, "tables.pdf").click()]);
    expect(readFileSync(await saved.path(), "utf8")).toBe(FILES["media/tables.pdf"]);
    writeFiles(web.root, { "sea/Tides.md": SOURCE.replace("full moon", "new moon") });
    await embedded(0).getByText("new moon").waitFor();
    await link(page, "a block").click();
    await page.locator("p:focus", { hasText: "High water" }).waitFor();
    await page.goBack();
    await link(page, "#sea/tides").click();
    await page.locator("a.hit").first().waitFor();
    expect(await page.getByLabel("Tag").inputValue()).toBe("sea/tides");
    expect(await page.locator("a.hit").allInnerTexts()).toEqual([expect.stringContaining("/notes/embeds.md")]);
  });
});
