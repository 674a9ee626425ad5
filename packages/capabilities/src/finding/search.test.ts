import { expect, test } from "bun:test";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Capabilities } from "../capabilities.ts";
import { capabilitiesWith, skill } from "../catalog.fixture.ts";

const local = (id, description, body) => ({ [`capabilities/local/${id}/SKILL.md`]: skill(id, description, body) });
const idsIn = (text) => [...text.matchAll(/^\d+\. (\S+)$/gm)].map(([, id]) => id);
const catalog = {
  ...local("a11y", "Fixes accessibility faults.", "## Colors\n\nKeep the contrast high.\n"),
  ...local("charts", "Draws charts.", "Use a color scale. See C++ notes on getUserById. 暗号の鍵長を推定する"),
  ...local("scales", "Weighs things.", "A scale may have any color."),
  "capabilities/local/charts/references/axes.md": "# Axes\n\nLabel the logarithmic scale.",
};

test("hits are numbered capabilities with their best file; scores come only with diagnostic", async () => {
  const capabilities = capabilitiesWith(catalog);
  const plain = await capabilities.search({ query: "accessibility contrast" });
  expect(plain).toStartWith("1. a11y\n   Fixes accessibility faults.\n   SKILL.md > Colors: Keep the contrast high.\n");
  expect(plain).not.toContain("score");
  expect(await capabilities.search({ query: "accessibility contrast", diagnostic: true })).toMatch(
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
  expect(idsIn(await capabilitiesWith(catalog).search({ query }))[0]).toBe(id);
});

test("the words in the query's own order win over the same words apart", async () => {
  const capabilities = capabilitiesWith({
    ...local("one", "Acts.", "Scale the color."),
    ...local("two", "Acts.", "The color scale."),
  });
  expect(idsIn(await capabilities.search({ query: "color scale" }))).toEqual(["two", "one"]);
});

test("asking for references lifts them over instructions", async () => {
  const text = "Hero sections with bold type.";
  const capabilities = capabilitiesWith({
    ...local("doer", "Acts.", text),
    ...local("capabilities", "Holds."),
    "capabilities/local/capabilities/references/a.md": text,
  });
  expect(idsIn(await capabilities.search({ query: "hero sections" }))).toEqual(["doer", "capabilities"]);
  expect(idsIn(await capabilities.search({ query: "hero sections inspiration" }))).toEqual(["capabilities", "doer"]);
});

test("many strong files in one capability hide no other, and the filter applies before ranking", async () => {
  const crowd = Array.from({ length: 120 }, (_, n) => [
    `capabilities/local/big/references/${n}.md`,
    "kerning kerning kerning",
  ]);
  const weak = local("small", "Type.", `${"Much else. ".repeat(60)}Also kerning.`);
  const capabilities = capabilitiesWith({ ...local("big", "Type."), ...Object.fromEntries(crowd), ...weak });
  expect(idsIn(await capabilities.search({ query: "kerning" }))).toEqual(["big", "small"]);
  expect(idsIn(await capabilities.search({ query: "kerning", capabilityId: "small" }))).toEqual(["small"]);
  expect(idsIn(await capabilities.search({ query: "kerning", capabilityId: "big" }))).toHaveLength(8);
  expect(idsIn(await capabilities.search({ query: "kerning", capabilityId: "big", limit: 1000 }))).toHaveLength(40);
  await expect(capabilities.search({ query: " " })).rejects.toThrow("The query is empty");
});

test("the index follows edits and removals, and survives being damaged or deleted", async () => {
  const capabilities = capabilitiesWith(catalog);
  expect(idsIn(await capabilities.search({ query: "logarithmic" }))).toEqual(["charts"]);
  rmSync(join(capabilities.root, "capabilities/local/charts"), { recursive: true });
  capabilities.write(local("scales", "Logarithmic ones."));
  expect(idsIn(await capabilities.search({ query: "logarithmic" }))).toEqual(["scales"]);

  await capabilities.close();
  const files = readdirSync(capabilities.options.home, { recursive: true }).filter((path) => path.endsWith(".sqlite"));
  expect(files).toHaveLength(1);
  writeFileSync(join(capabilities.options.home, files[0]), "nonsense".repeat(1000));
  const next = new Capabilities(capabilities.options);
  expect(idsIn(await next.search({ query: "logarithmic" }))).toEqual(["scales"]);
  rmSync(join(capabilities.options.home, "cache"), { recursive: true });
  expect(idsIn(await next.search({ query: "logarithmic" }))).toEqual(["scales"]);
});
