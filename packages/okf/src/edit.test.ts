import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { appendText, replaceBody, replaceSection } from "./edit.ts";
import { replaceText } from "./replace-text.ts";

const NOTE = "---\ntype: A\n# comment\n---\n# Top\n\n## Owner\n\nOld\n\n```sh\n# comment\n```\n\n## Next\n\nKept";

test("one section changes, code fence and all", () => {
  const expected = "---\ntype: A\n# comment\n---\n# Top\n\n## Owner\n\nNew $& one\n\n## Next\n\nKept";
  expect(replaceSection(NOTE, "## Owner", "New $& one\n")).toBe(expected);
  expect(replaceSection(NOTE, "owner", "## Owner\n\nNew $& one")).toBe(expected);
});

test("a missing or repeated heading is an error that lists the headings", () => {
  expect(() => replaceSection("## Open items #urgent\n", "Open items", "x")).toThrow("## Open items #urgent");
  const twice = "# A\n## Open items\none\n# B\n## Open items\ntwo\n";
  expect(() => replaceSection(twice, "Open items", "x")).toThrow("occurs 2 times");
  expect(replaceSection(twice, "B > Open items", "x")).toBe(twice.replace("two", "x"));
});

test("an edit keeps every byte outside its section", () => {
  const content = fc.constantFrom("", "text\n", "\n- a\n- b\n\n", "```\n## not one\n```\n", "### Sub\nx\n");
  const sections = fc.array(content, { minLength: 1, maxLength: 5 });
  const outside = fc.property(sections, fc.nat(), fc.constantFrom("\n", "\r\n"), (contents, pick, eol) => {
    const parts = contents.map((text, i) => `## H${i}\n${text}`.replaceAll("\n", eol));
    const at = pick % parts.length;
    const edited = replaceSection(parts.join(""), `H${at}`, "new\nlines");
    const [head, tail] = [`${parts.slice(0, at).join("")}## H${at}${eol}`, parts.slice(at + 1).join("")];
    expect(edited).toStartWith(head);
    expect(edited).toEndWith(tail);
    expect(edited.slice(head.length, edited.length - tail.length).trim()).toBe(`new${eol}lines`);
  });
  fc.assert(outside, { seed: 5, numRuns: 200 });
});

test("CRLF and a missing final newline are kept", () => {
  const note = "---\r\ntype: A\r\n---\r\none\r\ntwo";
  expect(replaceBody(note, "a\nb\n")).toBe("---\r\ntype: A\r\n---\r\na\r\nb");
  expect(replaceText(note, "one\ntwo", "$'\n2")).toBe("---\r\ntype: A\r\n---\r\n$'\r\n2");
  expect(appendText(note, "three\n")).toBe(`${note}\r\n\r\nthree`);
});

test("exact text must occur once", () => {
  expect(() => replaceText("aaa", "aa", "b")).toThrow("occurs 2 times");
  expect(() => replaceText("a", "b", "c")).toThrow("not in the file");
});

test("a unique look-alike matches, and keeps its own spaces and quotes around the change", () => {
  const text = "It’s 5\u00a0GB – “at\r\nmost”.";
  expect(replaceText(text, `It's 5 GB - "at most"`, `It's 16 GB - "at most"`)).toBe(text.replace("5", "16"));
  expect(replaceText("it’s, it's", "it's", "x")).toBe("it’s, x");
  expect(() => replaceText("it’s, it‘s", "it's", "x")).toThrow("occurs 2 times");
});

test("the second of two like headings under one parent is named by its number", () => {
  const twice = "# A\n## Notes\none\n## Notes\ntwo\n";
  expect(() => replaceSection(twice, "Notes", "x")).toThrow('"Notes (2)"');
  expect(replaceSection(twice, "Notes (2)", "x")).toBe(twice.replace("two", "x"));
  expect(replaceSection(twice, "A > Notes (1)", "x")).toBe(twice.replace("one", "x"));
  expect(() => replaceSection(twice, "Notes (3)", "x")).toThrow("no heading");
});

test("a text of 100,000 lines is replaced whatever its line ends, and a repetitive one is refused", () => {
  const lines = `a${"\n".repeat(100_000)}b`;
  expect(replaceText(`x\r\n${lines.replaceAll("\n", "\r\n")}\r\ny`, lines, "c")).toBe("x\r\nc\r\ny");
  expect(() => replaceText("a".repeat(2_000_000), "a".repeat(200_000), "b")).toThrow("100 or more times");
});
