import { expect, test } from "bun:test";
import { mendWords, plainLetters } from "./spelling.ts";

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
  ["use --skip-\nverify now", "skipverify", "use --skip-verify\nnow"],
  ["use -\n-force now", "", "use --force\nnow"],
  ["at https://a.org/check-\nout", "checkout", "at https://a.org/check-out"],
  ["in /etc/ssl-\ncerts", "", "in /etc/ssl-certs"],
  ["input/out-\nput", "output", "input/output"],
  ["state-of-the-\nart", "", "state-of-the-art"],
  ["use --ver\u2010\nbose", "", "use --verbose"],
  ["A\u2060long the coast", "along", "Along the coast"],
  ["A\u2060keeper", "the keeper", "A keeper"],
  ["A\u2060fter", "", "After"],
  ["x = y -\nz and 10-\n20", "", "x = y -\nz and 10-\n20"],
])("mendWords(%j) in a book that also says %j", (page, elsewhere, mended) => {
  expect(mendWords([page, elsewhere])[0]).toBe(mended);
});
