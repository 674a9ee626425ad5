import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { editBytes, ifEncodable, readText } from "./encoding.ts";

const utf16be = (text) => Buffer.from(text, "utf16le").swap16();

test("an edit of any bytes keeps them all, or is refused", () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 6 }),
    fc.string({ unit: "binary", maxLength: 4 }).map((text) => Buffer.from(text)),
    fc.constantFrom([0xff, 0xfe], [0xfe, 0xff], [0xef, 0xbb, 0xbf], [45, 0, 45, 0]).map((bytes) => Buffer.from(bytes)),
  );
  const roundTrip = fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
    const bytes = Buffer.concat(pieces);
    const edited = ifEncodable(() => editBytes(bytes, (text) => `${text}!`));
    if (edited) expect(Buffer.from(edited).subarray(0, bytes.length)).toEqual(bytes);
    expect(editBytes(bytes, (text) => text)).toBe(bytes);
  });
  fc.assert(roundTrip, { seed: 1, numRuns: 3000 });
});

test.each([
  ["UTF-8 with a BOM", (text) => Buffer.from(`\uFEFF${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16BE", (text) => utf16be(`\uFEFF${text}`)],
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
])("%s is read and kept by an edit", (_name, save) => {
  expect(readText(save("--- café"))).toBe("--- café");
  expect(Buffer.from(editBytes(save("--- café"), (text) => `${text} crème`))).toEqual(save("--- café crème"));
});

test("text that Windows-1252 cannot hold is refused, with the remedy", () => {
  const cyrillic = Buffer.from("cff0e8e2e5f2", "hex");
  expect(() => editBytes(cyrillic, (text) => `${text} мир`)).toThrow("Save the file as UTF-8");
  expect(readText(editBytes(Buffer.from("caf\xe9", "latin1"), (text) => `${text} €`))).toBe("café €");
});

test.each([
  ["a byte that Windows-1252 leaves unassigned", "6181e9"],
  ["a stray byte after a UTF-8 mark", "efbbbf61e9"],
  ["half a UTF-16 letter", "fffe610062"],
])("a file with %s is read, but not edited", (_name, hex) => {
  const bytes = Buffer.from(hex, "hex");
  expect(readText(bytes)).toStartWith("a");
  expect(() => editBytes(bytes, (text) => `${text}!`)).toThrow("an edit would lose them");
});
