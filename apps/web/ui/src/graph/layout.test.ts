import { expect, test } from "bun:test";
import { layOut } from "./layout.ts";
import { neighbourhood, toNetwork } from "./network.ts";

function chain(length, folderOf = (_at) => "") {
  const nodes = Array.from({ length }, (_, at) => ({
    path: `${folderOf(at)}/${at}.md`,
    title: `${at}`,
    type: `T${at % 3}`,
  }));
  const edges = nodes.slice(1).map(({ path }, at) => ({ source: nodes[at].path, target: path }));
  return toNetwork({ nodes, edges, brokenLinks: [{ from: nodes[0].path, target: "/gone.md" }] });
}

test("a neighbourhood follows links both ways, and holds the targets of broken ones", () => {
  const { byPath } = chain(9);
  const titles = (depth) => neighbourhood(byPath.get("/1.md"), depth).map(({ title }) => title);
  expect(titles(1).sort()).toEqual(["0", "1", "2"]);
  expect(titles(2).sort()).toEqual(["/gone.md", "0", "1", "2", "3"]);
});

test.each([
  ["a small graph, by its links", chain(40), []],
  ["a large one, by folder", chain(600, (at) => `/f${at % 2}`), ["f0", "f1"]],
  ["a large one without folders, by type", chain(600), ["T0", "T1", "T2"]],
])("%s: every node has a place of its own, the same each time", (_name, { nodes }, clusters) => {
  const layout = layOut(nodes);
  const dots = [...layout.dots.values()];
  const gaps = dots.map((a, at) =>
    Math.min(...dots.slice(at + 1).map((b) => Math.hypot(a.x - b.x, a.y - b.y) - a.r - b.r)),
  );
  expect(dots).toHaveLength(nodes.length);
  expect(Math.min(...gaps)).toBeGreaterThan(0);
  expect(layout.clusters.map(({ name }) => name).sort()).toEqual(clusters);
  expect([...layOut(nodes).dots.values()].map(({ x }) => x)).toEqual(dots.map(({ x }) => x));
});
