import { expect, test } from "bun:test";
import { mendHyphens, plainLetters } from "./spelling.ts";

test.each([
  ["e\x1ecient \x0crst", "efficient first"],
  ["⽂字の⻑さ", "文字の長さ"],
  ["caf´e, x² and `code`", "café, x² and `code`"],
  ["soft\u00adware hyph\u00ad", "software hyph-"],
  ["bell\x07 \ud800", "bell \ufffd"],
])("plainLetters(%j)", (drawn, typed) => {
  expect(plainLetters(drawn)).toBe(typed);
});

test.each([
  ["a data-\nbase, then", "database", "a database,\nthen"],
  ["a data-\nbase", "data and base", "a data-base"],
  ["an e-\nmail", "", "an e-mail"],
  ["a DNS-\nbased one", "", "a DNS-based\none"],
  ["the next col-\n\numn starts", "", "the next column\nstarts"],
  ["pre- and post-\n\nHeading", "", "pre- and post-\n\nHeading"],
  ["x = y -\nz and 10-\n20", "", "x = y -\nz and 10-\n20"],
])("mendHyphens(%j) in a book that also says %j", (page, elsewhere, mended) => {
  expect(mendHyphens([page, elsewhere])[0]).toBe(mended);
});
