import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { escapePrompt, quote } from "./quote.ts";

const hostile = fc.string({ unit: fc.constantFrom(...'@/\\"u04 \na#!鍵', "\ud800") });

test("quoted text has no @, and reads back as it was even from inside a prompt", () => {
  const readsBack = (text) => {
    expect(quote({ text })).not.toContain("@");
    expect(JSON.parse(escapePrompt(quote({ text })).split("\n").at(-1))).toEqual({ text });
  };
  fc.assert(fc.property(hostile, readsBack), { seed: 1 });
});

test("no prompt holds an @ or starts like a command", () => {
  const isInert = (text) => expect(escapePrompt(text)).toMatch(/^(?!\s*[/!])[^@]*$/);
  fc.assert(fc.property(hostile, isInert), { seed: 1 });
  expect(escapePrompt("# Task\nAnswer.")).toBe("# Task\nAnswer.");
});
