import { expect, test } from "bun:test";
import { parse } from "./parse.ts";

const html = (text, title?) => parse(text, title).parts.join("");

test("headings start below the page's own, and repeated ones get anchors of their own", () => {
  expect(parse("## Café `x`!\n### Steps\n## Steps").headings).toEqual([
    { level: 1, text: "Café x!", anchor: "café-x" },
    { level: 2, text: "Steps", anchor: "steps" },
    { level: 1, text: "Steps", anchor: "steps-1" },
  ]);
  expect(html("# Deploying\n\nText", "deploying")).toBe("<p>Text</p>\n");
});

test("a tag that a note may not use stays readable, and an allowed one loses its attributes", () => {
  expect(html("Returns Promise<void>, <kbd class=button onclick=x>K</kbd><!-- unseen -->")).toBe(
    "<p>Returns Promise&lt;void&gt;, <kbd>K</kbd></p>\n",
  );
});

test("wiki links are links, except in code", () => {
  expect(html("[[A b#C|label]] `[[code]]`")).toBe('<p><a data-wiki="A b#C">label</a> <code>[[code]]</code></p>\n');
});

test("a long text is cut into parts before headings, and nothing is lost", () => {
  const pages = Array.from({ length: 300 }, (_, i) => `## Page ${i}\n\n- ${"word ".repeat(200)}\n- end ${i}\n`);
  const { parts, headings } = parse(pages.join("\n"));
  expect(parts.length).toBeGreaterThan(2);
  for (const part of parts) expect(part).toStartWith("<h2");
  expect(parts.join("").match(/end \d+/g)).toHaveLength(300);
  expect(headings).toHaveLength(300);
});
