import { expect, test } from "bun:test";
import { parse, parseSection } from "./parse.ts";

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

test.each([
  "It costs $5 and $6, or $5-$6.",
  "5$/month or 50$/year",
  "$HOME/$USER and $PATH:$HOME",
  "$$ is the shell's id",
  "a == b and c==d or e==f",
  "100%% sure of #12 in C#",
  "x^2",
  "The colour #1a2b3c on #1/2",
])("%j stays text", (text) => {
  expect(html(text)).toBe(`<p>${text}</p>\n`);
});

test("a formula's source is never read as Markdown or HTML, in a quote or a list too", () => {
  expect(html("$a*b*c<i>$")).toBe('<p><code class="math">a*b*c&lt;i&gt;</code></p>\n');
  for (const text of ["So\n$$\na\n- b\n$$", "> $$\n> a\n> - b\n> $$", "1. So\n   $$a\n   - b$$"]) {
    expect(html(text)).toContain('<code class="math displayed">a\n- b</code>');
  }
});

test("a comment may span blocks, but not in code", () => {
  expect(html("%%\none\n\n# two\n%%\n`%%three%%`")).toBe("<p><code>%%three%%</code></p>\n");
});

test("a block id on a line of its own names the block before it", () => {
  expect(parseSection("Intro\n\n> Quoted\n\n^Q1\n\nAfter", "^q1")).toEqual([
    '<blockquote data-anchor="^q1">\n<p>Quoted</p>\n</blockquote>\n',
  ]);
});
