import { expect, test } from "bun:test";
import { forTerminal, lineForTerminal } from "./terminal-text.ts";

test("escape codes, a lone CR, U+009B and direction overrides are shown as text", () => {
  expect(forTerminal("a\x1b[2J b\rc \u009b31m \u202ed\x07")).toBe("a\\u001b[2J b\\u000dc \\u009b31m \\u202ed\\u0007");
});

test("tabs, line ends and letters of any script stay", () => {
  const text = "\tשלום 👩‍💻\r\nnext\n";
  expect(forTerminal(text)).toBe(text);
});

test("JSON keeps its meaning", () => {
  const value = { title: "\\\u009b2J\x7f\u202e" };
  const shown = forTerminal(JSON.stringify(value));
  expect(shown).toMatch(/^[ -~]+$/);
  expect(JSON.parse(shown)).toEqual(value);
});

test("a line stays one line", () => {
  expect(lineForTerminal("a\r\n\tb\rc")).toBe("a b\\u000dc");
});
