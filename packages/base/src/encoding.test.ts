import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { decode, editBytes, encode, readText } from "./encoding.ts";

const utf16be = (text) => Buffer.from(text, "utf16le").swap16();

test("any bytes come back as they were", () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 6 }),
    fc.string({ unit: "binary", maxLength: 4 }).map((text) => Buffer.from(text)),
    fc.constantFrom([0xff, 0xfe], [0xfe, 0xff], [0xef, 0xbb, 0xbf], [45, 0, 45, 0]).map((bytes) => Buffer.from(bytes)),
  );
  const roundTrip = fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
    const bytes = Buffer.concat(pieces);
    const { text, encoding } = decode(bytes);
    expect(Buffer.from(encode(text, encoding))).toEqual(bytes);
  });
  fc.assert(roundTrip, { seed: 1, numRuns: 3000 });
});

test.each([
  ["UTF-8 with a BOM", (text) => Buffer.from(`\uFEFF${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16BE", (text) => utf16be(`\uFEFF${text}`)],
  ["UTF-16 without a BOM", (text) => Buffer.from(text, "utf16le")],
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
])("%s is read and kept by an edit", (_name, save) => {
  expect(readText(save("--- café"))).toBe("--- café");
  expect(Buffer.from(editBytes(save("--- café"), (text) => `${text} crème`))).toEqual(save("--- café crème"));
});

test("Latin-1 becomes UTF-8 rather than lose a letter", () => {
  const edited = editBytes(Buffer.from("caf\xe9 \x80", "latin1"), (text) => `${text} 鍵`);
  expect(Buffer.from(edited).toString()).toBe("café € 鍵");
});

test("a stray byte in UTF-8 spoils neither itself nor its neighbours", () => {
  const bytes = Buffer.concat([Buffer.from("鍵 caf"), Buffer.of(0xe9)]);
  expect(readText(bytes)).toBe("鍵 café");
  expect(Buffer.from(editBytes(bytes, (text) => `ü${text}`))).toEqual(Buffer.concat([Buffer.from("ü"), bytes]));
});
