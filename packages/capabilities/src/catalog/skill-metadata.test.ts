import { expect, test } from "bun:test";
import { parseMatter } from "@librarian/okf/foreign-frontmatter";
import { readSkillMetadata } from "./skill-metadata.ts";

test.each(["js", "JS", "Js", "javascript", "JavaScript", " js ", "\tjs\r", "---js"])(
  "a block that opens with ---%j is never run",
  (language) => {
    const text = `---${language}\n{ name: (globalThis.frontmatterRan = "ran") }\n---\nBody\n`;
    for (const file of [text, `\ufeff${text}`]) {
      expect(readSkillMetadata(file).name).toBe("");
      if (language === "---js") expect(parseMatter(file).data).toEqual({});
      else expect(() => parseMatter(file)).toThrow("never run");
    }
    expect(globalThis.frontmatterRan).toBeUndefined();
  },
);

test.each([
  ["description: Use when: x", { description: "Use when: x", error: { line: 2 } }],
  ["name: 1.10\ntags: [007, 2024-01-02, 1_000]", { name: "1.10", tags: ["007", "2024-01-02", "1_000"] }],
  ["name: a\ndescription: ~", { name: "a", description: "Body", error: undefined }],
  ["name: a\n---x: b\ndescription: c", { name: "a", description: "c" }],
  ["name: a\ndescription: |\n  b\n  c", { name: "a", description: "b c" }],
])("%j is read as it was typed", (yaml, expected) => {
  expect(readSkillMetadata(`---\n${yaml}\n---\nBody\n`)).toMatchObject(expected);
});

test("a blank line may come first, and three dots may close the block", () => {
  expect(readSkillMetadata("\n---\nname: a\n...\nBody\n")).toMatchObject({ name: "a", description: "Body" });
});

test.each([
  "description: >\n  Use when: a\n  Also: b\nargument-hint: [a] [b]",
  "argument-hint: [a] [b]\r\ndescription: |-\r\n  Use when: a\r\n\r\n  Also: b",
  "description: Use when: a\n  Also: b",
  "description:\n  Use when: a\n  Also: b\nargument-hint: [a] [b]",
])("a description of several lines is whole in frontmatter that is not valid YAML: %j", (lines) => {
  expect(readSkillMetadata(`---\nname: x\n${lines}\n---\nBody.`).description).toBe("Use when: a Also: b");
});
