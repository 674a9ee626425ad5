import { expect, test } from "bun:test";
import { readText } from "@librarian/base/encoding";
import { parseConcept } from "@librarian/okf";
import * as fc from "fast-check";
import { parse } from "smol-toml";
import { conceptBytes } from "../concept-file.ts";
import { ownPlaybook } from "../help/guide.ts";
import { toManifest, toObject } from "./manifest.ts";
import { playbookContent, readPlaybook } from "./markdown.ts";
import { fromToml, toToml } from "./toml.ts";

const example = /```toml\n(.*?)```/s.exec(ownPlaybook().playbook.manifest.topics[0].body)[1];
const bytesOf = (manifest, before) =>
  conceptBytes(playbookContent("s", manifest), { by: "t", at: new Date(0) }, before);
const read = (text) => {
  const { frontmatter, body } = parseConcept(text, "/p.md");
  return readPlaybook(frontmatter, body);
};

test("the documented example becomes plain Markdown and comes back with its comments", () => {
  const markdown = readText(bytesOf(fromToml(example)));
  expect(markdown).toContain("## Workflows\n\n### Close a ticket by its key\n\n1. find_tickets with the key");
  expect(markdown).toContain("### paging: Long result lists");
  const toml = toToml(read(markdown));
  expect(parse(toml)).toEqual(parse(example));
  expect(toml).toContain("# Shown in the overview. The body is Markdown.\n[[workflows]]");
  expect(toml.match(/#.*/g)).toEqual(example.match(/#.*/g));
});

test("any manifest survives Markdown and TOML", () => {
  const pieces = ["\n", "\n\n", "\r", " ", "\t", "# ", "## Gotchas", "###", "```", "~~~", "- ", "1. ", "`", ":", "---"];
  const more = [
    "&#x000A;",
    "'''",
    '"""',
    "\\",
    "é",
    "鍵",
    "😀",
    "\u00a0",
    "\u2028",
    "\0",
    "word",
    "007",
    "true",
    "[meta]",
  ];
  const text = fc.array(fc.constantFrom(...pieces, ...more), { maxLength: 8 }).map((parts) => parts.join(""));
  const name = text.filter((value) => value.trim());
  const few = (item) => fc.array(item, { maxLength: 3 });
  const record = (fields, requiredKeys) => fc.record(fields, { noNullPrototype: true, requiredKeys });
  const manifests = record({
    gotchas: fc.array(text, { minLength: 1, maxLength: 3 }),
    meta: record({ category: text, summary: text, paired_cli: text }, []),
    tool_categories: few(record({ name, tools: few(text) })),
    workflows: few(record({ title: name, body: text })),
    topics: few(record({ name, title: text, body: text }, ["name", "body"])),
    tool_aliases: few(record({ tool: name, phrases: few(text) })),
  }).map(toManifest);
  const property = fc.property(manifests, manifests, (manifest, earlier) => {
    expect(read(readText(bytesOf(manifest)))).toEqual(manifest);
    expect(read(readText(bytesOf(manifest, bytesOf(earlier))))).toEqual(manifest);
    expect(fromToml(toToml(manifest))).toEqual(manifest);
    expect(toManifest(toObject(manifest))).toEqual(manifest);
  });
  fc.assert(property, { seed: 7, numRuns: 150 });
});

test("a person's playbook is read whole, whatever its layout", () => {
  const text = `---
type: MCP Playbook
Category: comms
---
# Chat

Ask Ops for access.

## gotchas
* Ids are not names,
even when they look alike.
1. Bots need an invitation.

Mind the rate limit.

## Tool categories
### Read
- \`history\`

## Who to ask
\`\`\`sh
## not a heading
\`\`\`
`;
  const manifest = read(text.replaceAll("\n", "\r\n"));
  expect(toObject(manifest)).toEqual({
    gotchas: ["Ids are not names,\neven when they look alike.", "Bots need an invitation.", "Mind the rate limit."],
    meta: { category: "comms" },
    tool_categories: [{ name: "Read", tools: ["history"] }],
    topics: [
      { name: "overview", title: "Chat", body: "Ask Ops for access." },
      { name: "who_to_ask", title: "Who to ask", body: "```sh\n## not a heading\n```" },
    ],
  });
});

test.each([
  ['[meta]\nsummary = "x"\ngotchas = ["a"]', "move `gotchas` above the first header"],
  ['[[topics]]\nname = "x"\ngotchas = ["a"]', "`gotchas` is inside topics[0]"],
  ['gotcha = ["a"]', "unknown key gotcha"],
  ['gotchas = "a"', "gotchas: Invalid input: expected array"],
  ['gotchas = ["a"\n[meta]', "line 2"],
  ["# nothing\n[meta]", "empty"],
  [`gotchas = ${"[".repeat(40)}${"]".repeat(40)}`, "nested"],
  [`gotchas = ["${"a".repeat(256 * 1024)}"]`, "256 KiB"],
])("bad TOML is refused with its cause (%#)", (toml, cause) => {
  expect(() => fromToml(toml)).toThrow(cause);
});

test("a byte order mark, CRLF, a code fence and nulls make no difference", () => {
  expect(fromToml(`\`\`\`toml\n${example}\`\`\`\n`)).toEqual(fromToml(example));
  expect(fromToml(`\uFEFF${example.replaceAll("\n", "\r\n")}`)).toEqual(fromToml(example));
  expect(toObject(toManifest({ gotchas: ["a"], topics: null, meta: { summary: null } }))).toEqual({ gotchas: ["a"] });
});
