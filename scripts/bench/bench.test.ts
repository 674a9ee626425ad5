import { expect, test } from "bun:test";
import { KnowledgeBase } from "@librarian/bundle";
import { scratch, snapshot } from "../../test/support/scratch.ts";
import { Corpus, markdownOf } from "./corpus.ts";
import { figureOf } from "./figure.ts";
import { readOptions } from "./options.ts";
import { report } from "./report.ts";

function written(size, seed) {
  const root = scratch();
  new Corpus(size, seed).write(root, true);
  return root;
}

test("a seed always gives the same bundle, and another seed another", () => {
  expect(snapshot(written(20, 1))).toEqual(snapshot(written(20, 1)));
  expect(snapshot(written(20, 2))).not.toEqual(snapshot(written(20, 1)));
});

test("the bundle is conformant and linked, with a log entry a concept", async () => {
  const bundle = new KnowledgeBase({ root: written(150, 1) });
  expect(await bundle.inventory()).toMatchObject({ concepts: 150, problems: [], orphans: [], brokenLinks: [] });
  expect(bundle.log(1000)).toHaveLength(150);
  await bundle.close();
});

test("concepts are about 1.5 KB, and a word ten times lower in rank is about ten times rarer", () => {
  const concepts = [...new Corpus(1000, 1).concepts()];
  expect(concepts.map(markdownOf).join("").length / 1000 / 1500).toBeCloseTo(1, 1);
  const words = concepts.flatMap(({ paragraphs }) => paragraphs.join(" ").toLowerCase().match(/\w+/g));
  const counts = [...Map.groupBy(words, (word) => word).values()].map((uses) => uses.length).sort((a, b) => b - a);
  expect(Math.log10(counts[10] / counts[100])).toBeCloseTo(1, 0.7);
});

test("a question's words are in its concept", () => {
  const corpus = new Corpus(50, 1);
  for (let serial = 0; serial < 20; serial++) {
    const { text, name } = corpus.question(serial);
    expect(markdownOf([...corpus.concepts()].find((concept) => concept.name === name))).toContain(text);
  }
});

test("the report tells a met target from a missed one and from one that was not measured", () => {
  const result = (system, figures) => ({
    system,
    size: 10_000,
    figures: Object.fromEntries(Object.entries(figures).map(([row, values]) => [row, figureOf(values)])),
  });
  const results = [
    result("librarian", { start: [90, 100, 110], search: [12], add: [9] }),
    result("qmd", { start: [400], search: [20] }),
    result("server-memory", { start: [300] }),
  ];
  const text = report({ setting: [], results, deep: [], costs: [], windows: [] }, new Set(["start", "search", "add"]));
  expect(text).toContain("| 10,000 | 100 ms | server-memory, 300 ms | 0.33× | at most half | met |");
  expect(text).toContain("| search | 10,000 | 12 ms | qmd, 20 ms | 0.6× | at most a third | **missed** |");
  expect(text).toContain("| add | 10,000 | 9 ms | server-memory |  | 15 times faster | not measured |");
  expect(text).toContain("| 100 ms (95–105) | 400 ms | 300 ms |");
});

test.each([["--sizes=1e3"], ["--peers=qmd,other"], ["--rows="], ["--fast"]])("%s is refused", (flag) => {
  expect(() => readOptions([flag])).toThrow(flag.split("=")[0]);
});
