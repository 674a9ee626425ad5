import { expect, test } from "bun:test";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Capabilities } from "../capabilities.ts";
import { shelfWith, skill } from "../catalog.fixture.ts";

const local = (id, description, body) => ({ [`capabilities/local/${id}/SKILL.md`]: skill(id, description, body) });
const idsIn = (text) => [...text.matchAll(/^\d+\. (\S+)$/gm)].map(([, id]) => id);
const catalog = {
  ...local("a11y", "Fixes accessibility faults.", "## Colors\n\nKeep the contrast high.\n"),
  ...local("charts", "Draws charts.", "Use a color scale. See C++ notes on getUserById. 暗号の鍵長を推定する"),
  ...local("scales", "Weighs things.", "A scale may have any color."),
  "capabilities/local/charts/references/axes.md": "# Axes\n\nLabel the logarithmic scale.",
};

test("hits are numbered capabilities with their best file; scores come only with diagnostic", async () => {
  const shelf = shelfWith(catalog);
  const plain = await shelf.search({ query: "accessibility contrast" });
  expect(plain).toStartWith("1. a11y\n   Fixes accessibility faults.\n   SKILL.md > Colors: Keep the contrast high.\n");
  expect(plain).not.toContain("score");
  expect(await shelf.search({ query: "accessibility contrast", diagnostic: true })).toMatch(
    /score [\d.]+; coverage 1.00; terms contrast \(idf [\d.]+\), access\w* \(idf [\d.]+\); fields description, text; file weight 1; resource intent 1; phrase bonus 1$/m,
  );
});

test.each([
  ["accessibilité", "a11y"],
  ["graphiques", "charts"],
  ['"C++ (unclosed', "charts"],
  ["user id", "charts"],
  ["鍵長", "charts"],

  ["scales", "scales"],
])("%s finds %s first", async (query, id) => {
  expect(idsIn(await shelfWith(catalog).search({ query }))[0]).toBe(id);
});

test("the words in the query's own order win over the same words apart", async () => {
  const shelf = shelfWith({
    ...local("one", "Acts.", "Scale the color."),
    ...local("two", "Acts.", "The color scale."),
  });
  expect(idsIn(await shelf.search({ query: "color scale" }))).toEqual(["two", "one"]);
});

test("asking for references lifts them over instructions", async () => {
  const text = "Hero sections with bold type.";
  const shelf = shelfWith({
    ...local("doer", "Acts.", text),
    ...local("shelf", "Holds."),
    "capabilities/local/shelf/references/a.md": text,
  });
  expect(idsIn(await shelf.search({ query: "hero sections" }))).toEqual(["doer", "shelf"]);
  expect(idsIn(await shelf.search({ query: "hero sections inspiration" }))).toEqual(["shelf", "doer"]);
});

test("many strong files in one capability hide no other, and the filter applies before ranking", async () => {
  const crowd = Array.from({ length: 120 }, (_, n) => [
    `capabilities/local/big/references/${n}.md`,
    "kerning kerning kerning",
  ]);
  const weak = local("small", "Type.", `${"Much else. ".repeat(60)}Also kerning.`);
  const shelf = shelfWith({ ...local("big", "Type."), ...Object.fromEntries(crowd), ...weak });
  expect(idsIn(await shelf.search({ query: "kerning" }))).toEqual(["big", "small"]);
  expect(idsIn(await shelf.search({ query: "kerning", capabilityId: "small" }))).toEqual(["small"]);
  expect(idsIn(await shelf.search({ query: "kerning", capabilityId: "big" }))).toHaveLength(8);
  expect(idsIn(await shelf.search({ query: "kerning", capabilityId: "big", limit: 1000 }))).toHaveLength(40);
  await expect(shelf.search({ query: " " })).rejects.toThrow("The query is empty");
});

test("the index follows edits and removals, and survives being damaged or deleted", async () => {
  const shelf = shelfWith(catalog);
  expect(idsIn(await shelf.search({ query: "logarithmic" }))).toEqual(["charts"]);
  rmSync(join(shelf.root, "capabilities/local/charts"), { recursive: true });
  shelf.write(local("scales", "Logarithmic ones."));
  expect(idsIn(await shelf.search({ query: "logarithmic" }))).toEqual(["scales"]);

  await shelf.close();
  const files = readdirSync(shelf.options.home, { recursive: true }).filter((path) => path.endsWith(".sqlite"));
  expect(files).toHaveLength(1);
  writeFileSync(join(shelf.options.home, files[0]), "nonsense".repeat(1000));
  const next = new Capabilities(shelf.options);
  expect(idsIn(await next.search({ query: "logarithmic" }))).toEqual(["scales"]);
  rmSync(join(shelf.options.home, "cache"), { recursive: true });
  expect(idsIn(await next.search({ query: "logarithmic" }))).toEqual(["scales"]);
});
