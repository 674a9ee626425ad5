import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseYaml, toData } from "./frontmatter.ts";
import { readPlainYaml } from "./plain-yaml.ts";

test("whatever the quick reader accepts, it reads as the real parser does", () => {
  const word = fc.constantFrom("a", "Fact", "é", "x/1", "2026-01-02T03:04:05Z", '"q r"', "b c", "h:i");
  const mark = fc.constantFrom(...` ,:#'"[]{}-&*!?%@\t`, ": ", " #", "true", "Null", "1.10", "~");
  const scalar = fc
    .array(fc.oneof({ weight: 5, arbitrary: word }, mark), { minLength: 1, maxLength: 3 })
    .map((s) => s.join(""));
  const key = fc.constantFrom("type", "tags", "by", "at", "constructor", "null");
  const few = (item) => fc.array(item, { minLength: 1, maxLength: 2 });
  const pair = fc.tuple(key, scalar).map(([k, v]) => `${k}: ${v}`);
  const value = fc.oneof(
    scalar.map((s) => ` ${s}`),
    few(scalar).map((items) => ` [${items.join(", ")}]`),
    few(pair).map((items) => ` { ${items.join(", ")} }`),
    few(scalar).map((items) => items.map((item) => `\n  - ${item}`).join("")),
    few(pair).map((items) => items.map((item) => `\n  ${item}`).join("")),
  );
  let accepted = 0;
  const agree = fc.property(few(fc.tuple(key, value)), (fields) => {
    const source = fields.map(([k, v]) => `${k}:${v}\n`).join("");
    const quick = readPlainYaml(source);
    if (!quick) return;
    accepted++;
    const document = parseYaml(source);
    expect(document.errors).toEqual([]);
    expect(quick).toEqual(toData(document.contents, document));
  });
  fc.assert(agree, { seed: 2, numRuns: 6000 });
  expect(accepted).toBeGreaterThan(300);
});
