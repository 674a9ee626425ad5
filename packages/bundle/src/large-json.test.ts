import { expect, test } from "bun:test";
import { closeSync, openSync } from "node:fs";
import { scratch } from "../../../test/support/scratch.ts";
import { FileText, printRows, readLargeJson } from "./large-json.ts";

function read(json, maxBytes?) {
  const descriptor = openSync(`${scratch({ "a.json": json })}/a.json`, "r");
  try {
    return [...readLargeJson(descriptor, ["raw"], maxBytes).raw.pieces()];
  } finally {
    closeSync(descriptor);
  }
}

test.each(["😀é鍵", "\\ud83d\\ude00", "\\\\", '\\\\\\"\\u00e9\\\\ud83d'])(
  "a long string of %s is read in whole characters, wherever a piece ends",
  (unit) => {
    for (let shift = 0; shift < Buffer.byteLength(unit); shift++) {
      const json = `{"raw" : "${"x".repeat(shift)}${unit.repeat(800_000 / Buffer.byteLength(unit))}"}`;
      const pieces = read(json);
      expect(pieces).toHaveLength(2);
      expect(pieces.every((piece) => piece.isWellFormed())).toBe(true);
      expect(pieces.join("") === JSON.parse(json).raw).toBe(true);
    }
  },
);

test("only what surrounds the contents counts against the limit", () => {
  expect(read(JSON.stringify({ path: "raw", raw: "x".repeat(500) }), 100)).toEqual(["x".repeat(500)]);
  expect(() => read(JSON.stringify({ path: "x".repeat(500), raw: "" }), 100)).toThrow("besides the contents");
});

test.each([undefined, "base64"])("a file is printed in pieces that join up (%s)", (encoding) => {
  const bytes = Buffer.from(`\uFEFF${'😀"\n鍵'.repeat(200_000)}!`);
  const parts = [
    ...printRows({ a: 1 }, { rows: [{ raw: new FileText([bytes.subarray(0, 5), bytes.subarray(5)], encoding) }] }),
  ];
  expect(Buffer.from(JSON.parse(parts.join("")).rows[0].raw, encoding).equals(bytes)).toBe(true);
  expect(Math.max(...parts.map(({ length }) => length))).toBeLessThan(bytes.length);
});
