import { expect, test } from "bun:test";
import { parseDuration } from "./duration.ts";

test.each([
  ["25s", 25_000],
  ["1h 30M", 5_400_000],
  ["1.5d", 129_600_000],
  ["250ms", 250],
  ["OFF", 0],
])("%s is %d ms", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each(["25", "", "-5s", "6 hours", "1,5h", "5sx"])("%j is not guessed at", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});
