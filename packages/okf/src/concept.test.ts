import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseConcept, printConcept } from "./concept.ts";

const parse = (yaml, body = "Text.\n") => parseConcept(`---\n${yaml}\n---\n${body}`, "/notes/a.md");

test("numbers that would change their spelling stay text", () => {
  const { frontmatter } = parse("type: A\nzip: 01234\nv: 1.10\nat: 12:30\nn: 7\nok: true");
  expect(frontmatter).toEqual({ type: "A", zip: "01234", v: "1.10", at: "12:30", n: 7, ok: true });
});

test("broken YAML keeps its fields and names the line", () => {
  const { meta, problems } = parse("type: Fact\ntitle: Fix: the thing\ntags: [a, b]");
  expect(meta).toMatchObject({ types: ["Fact"], title: "Fix: the thing", tags: ["a", "b"] });
  expect(problems).toMatchObject([{ severity: "error", line: 3 }]);
});

test.each([
  ['"Quoted"', "Quoted"],
  ["{by: a/1}", { by: "a/1" }],
  ["Issue #12", "Issue #12"],
  ["[[A note]]", "[[A note]]"],
  ["{{date}}", "{{date}}"],
  ["[WIP] Plan", "[WIP] Plan"],
])("in broken YAML, the value %s is read as %j", (typed, value) => {
  expect(parse(`title: Fix: the thing\nfield: ${typed}`).frontmatter.field).toEqual(value);
});

test("loose fields are read, and OKF's wish is stated", () => {
  const { meta, problems } = parse("type: [a, b]\nTags: x, y");
  expect(meta).toMatchObject({ types: ["a", "b"], tags: ["x", "y"], title: "a" });
  expect(problems.map((problem) => problem.message).join()).toMatch(/one type.*lower case/);
});

test.each([
  ["---\nA rule, then prose.\n---\nMore.\n"],
  ["---\n\nNo second rule.\n"],
  ["---\n# A heading\n---\n"],
  ["---\n\nNote: call the vet\n\n---\n"],
  ["---js\n{ type: process.exit(1) }\n---\n"],
])("%j is all body", (text) => {
  expect(parseConcept(text, "/a.md")).toMatchObject({ body: text, frontmatter: {}, problems: [{ severity: "error" }] });
});

test("a body may start with a rule", () => {
  expect(parse("type: A", "---\nb: c\n---\n")).toMatchObject({ frontmatter: { type: "A" }, body: "---\nb: c\n---\n" });
});

test.each([
  [
    "expand too far",
    ["a0: &a0 [x, x]", ...Array.from({ length: 12 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`)].join(
      "\n",
    ),
  ],
  ["deeper than 32", `a: ${"[".repeat(40)}${"]".repeat(40)}`],
  ["deeper than 32", `a: ${"[".repeat(100_000)}`],
  ["deeper than 32", "a: &a [*a]"],
  ["over 256 KiB", `a: ${"x".repeat(300_000)}`],
])("frontmatter is refused when it is %s", (reason, yaml) => {
  const { problems, meta } = parse(`type: A\n${yaml}`);
  expect(problems[0].message).toContain(reason);
  expect(meta.types).toEqual(["A"]);
});

test.each([
  ["verified: {by: human:a, at: 2026-02-01T00:00:00Z}", "human-reviewed"],
  ["verified: [{by: human:a, at: 2025-02-01T00:00:00Z}]", "unverified"],
  ["verified: [{by: process:ci, at: 2026-02-01T00:00:00+01:00}]", "machine-confirmed"],
])("%s is %s", (verified, trust) => {
  expect(parse(`type: A\ngenerated: {by: a/1, at: 2026-01-01T00:00:00Z}\n${verified}`).meta.trust).toBe(trust);
});

test("OKF 0.1's timestamp is the date", () => {
  expect(parse("type: A\ntimestamp: 2025-03-04T05:06:07+01:00").meta.changedAt).toBe("2025-03-04T04:06:07Z");
});

test("printed fields are read back, and head and body make up the text", () => {
  const text = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("01234", "a: b", "x\n---\ny", "no", "---", " a\n", " \n"),
  );
  const fields = fc.record({ type: text, tags: fc.array(text), extra: fc.record({ a: text, n: fc.integer() }) });
  const roundTrip = fc.property(fields, text, (frontmatter, body) => {
    const printed = printConcept(frontmatter, body);
    const parsed = parseConcept(printed, "/a.md");
    expect(parsed.frontmatter).toEqual(frontmatter);
    expect(printed.slice(0, parsed.bodyStart) + parsed.body).toBe(printed);
    expect(parsed.body.trim()).toBe(body.trim());
  });
  fc.assert(roundTrip, { seed: 3, numRuns: 300 });
});

test.each([
  ["stale_after: 2026-02-30", "`stale_after` is ignored"],
  ["sources: [{resource: a}, {title: b}]", "Source 2 has no `resource`"],
  ["a: 1\nb: {c: 1, c: 2}", "unique"],
])("%j is reported", (yaml, message) => {
  const { problems, meta } = parse(`type: A\n${yaml}`);
  expect(problems).toMatchObject([{ message: expect.stringContaining(message) }]);
  expect(meta.staleAfter).toBeUndefined();
});
