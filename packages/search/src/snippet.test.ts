import { expect, test } from "bun:test";
import { snippet } from "./snippet.ts";

const filler = "Nothing of note happens here. ".repeat(20);

test("a short passage is shown whole, on one line", () => {
  expect(snippet("One\n\ntwo", "two", 80)).toBe("One two");
});

test.each([
  [`The key is here. ${filler}We rotated the signing keys. ${filler}`, "rotating a key", "rotated the signing keys"],
  [`${filler}Call getUserById last`, "user id", "getUserById last"],
  [`${"何もない文章です".repeat(40)}暗号の鍵長を推定する${"何もない".repeat(40)}`, "鍵長", "鍵長"],
  [`Opening words. ${filler}`, "absent", "Opening words."],
])("shows the best match within the size (%#)", (text, query, shown) => {
  const part = snippet(text, query, 100);
  expect(part).toContain(shown);
  expect(part.length).toBeLessThanOrEqual(100);
});
