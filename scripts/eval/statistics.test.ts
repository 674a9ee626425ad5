import { expect, test } from "bun:test";
import { bootstrap, recallAt } from "./statistics.ts";

test("recall counts distinct results, and any id of a group once", () => {
  expect(recallAt(2, ["a", "a", "b", "c"], [["b"], ["c"]])).toBe(0.5);
  expect(recallAt(2, ["a", "b"], [["a", "b"], ["c"]])).toBe(0.5);
});

test("the interval of 200 hits in 400 is the binomial one", () => {
  const { mean, low, high } = bootstrap(Array.from({ length: 400 }, (_, n) => n % 2));
  expect(mean).toBe(0.5);
  expect(low).toBeCloseTo(0.5 - 1.96 * 0.025);
  expect(high).toBeCloseTo(0.5 + 1.96 * 0.025);
});
