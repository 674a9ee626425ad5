import { expect, test } from "bun:test";
import { note } from "../bundle.fixture.ts";
import { checkoutOf } from "./team.fixture.ts";
import { Team } from "./team.ts";
import { checkSharable } from "./write-rules.ts";

const write = (text) => () => {
  const team = Team.of(checkoutOf({ Makefile: "all:\n" }));
  checkSharable(team, [{ path: "/memory/a.md", before: null, after: Buffer.from(text) }], () => []);
};

test.each([
  note("[x](file:///home/ada/diary.md)"),
  note("[x][1]\n\n[1]: file:///home/ada/diary.md"),
  note("See <FILE:///home/ada/diary.md>."),
  note('See <a href="file:///home/ada/diary.md">this</a>.'),
  note("x", "sources: [{resource: ../../diary.txt}]"),
  note("x", "sources: [{resource: $HOME/diary.txt}]"),
])("a personal file is refused however it is named: %j", (text) => {
  expect(write(text)).toThrow("is not in the repository");
});

test("a file of the repository, an example in code and a scope in words are accepted", () => {
  const sources = "sources: [{resource: ../Makefile}, {resource: the weekly meeting}]";
  expect(write(note("<repo:/Makefile>, `<file:///tmp/x>`, <file:name>", sources))).not.toThrow();
});
