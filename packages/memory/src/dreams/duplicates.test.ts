import { expect, test } from "bun:test";
import { toConcept } from "@librarian/bundle";
import * as fc from "fast-check";
import { concept } from "./dreams.fixture.ts";
import { eachCandidate, findDuplicates, fingerprintOf } from "./duplicates.ts";

const likeness = (path, text) => fingerprintOf(toConcept(path, Buffer.from(text)));
const pair = async (a, b) =>
  (await findDuplicates([likeness("/a/x.md", a), likeness("/b/x.md", b)])).map(({ by }) => by);
const PROSE = "The billing job runs at night and retries each failed charge three times before it pages the owner";

test.each([
  ["Production deploy schedule", "The production deploy schedule"],
  ["Расписание выкладки в продакшен", "расписание ВЫКЛАДКИ продакшен"],
  ["暗号の鍵長を推定する方法", "暗号の鍵長を推定する"],
  ["Café menu rules", "cafe\u0301 menu rules"],
  ["جدول نشر الإنتاج", "نشر جدول الإنتاج"],
  ["उत्पादन तैनाती अनुसूची", "तैनाती अनुसूची उत्पादन"],
])("%s is like %s", async (a, b) => expect(await pair(concept(a), concept(b))).toEqual(["title"]));

test("the same text under two titles is found", async () => {
  expect(await pair(concept("Billing", PROSE), concept("Charges", `${PROSE} of it`))).toEqual(["body"]);
});

test.each([
  ["other words", concept("Production deploy schedule"), concept("Production database schema")],
  ["other CJK words", concept("暗号の鍵長"), concept("請求書の送付")],
  ["a numbered series", concept("Weekly team sync notes 12", PROSE), concept("Weekly team sync notes 13", PROSE)],
  ["two projects", concept("Test command", "", "project: a\n"), concept("Test command", "", "project: b\n")],
  ["only a file name", "One thing", "Another"],
  ["no words", concept('"!"'), concept('"?"')],
])("%s make no duplicates", async (_name, a, b) => expect(await pair(a, b)).toEqual([]));

test("among 3,000 concepts from one template a planted pair is found, with comparisons linear in their number", async () => {
  const name = (n) => n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const all = Array.from({ length: 3000 }, (_, i) =>
    likeness(`/${i}.md`, concept(`Service a${name(i)} b${name(i % 50)} c${name(i % 61)}`, PROSE.slice(0, 20))),
  );
  all.push({ ...all[7], path: "/copy.md" });
  expect((await findDuplicates(all)).map(({ paths }) => paths)).toEqual([["/7.md", "/copy.md"]]);
  const identical = all.map(({ path }) => ({ ...all[0], path }));
  for (const some of [all, identical]) {
    let comparisons = 0;
    await eachCandidate(some, "title", () => comparisons++);
    expect(comparisons).toBeLessThan(3000 * 32);
  }
});

test("it finds what comparing all pairs would", async () => {
  const wordSets = fc.array(fc.subarray([..."abcdefghijkl"], { minLength: 1 }), { maxLength: 15 });
  const property = fc.asyncProperty(wordSets, async (lists) => {
    const sets = lists.map((list) => new Set(list));
    const alike = (a, b) => a.intersection(b).size / a.union(b).size >= 0.65;
    const expected = sets.flatMap((set, i) => (sets.slice(0, i).some((other) => alike(set, other)) ? `/${i}.md` : []));
    const found = await findDuplicates(lists.map((list, i) => likeness(`/${i}.md`, concept(list.join(" ")))));
    expect(found.map(({ paths }) => paths[1]).sort()).toEqual(expected.sort());
  });
  await fc.assert(property, { seed: 5 });
});
