import { expect, test } from "bun:test";
import { factsIn, missingFrom } from "./facts.ts";

const missing = (note, concept) =>
  missingFrom(concept, factsIn(note)).flatMap(({ kind, text }) => (kind === "possible name" ? [] : [text]));

test.each([
  ["Der Server läuft auf Port 8080 und hält 1.500 Dateien.", "The server runs on port 8080 and holds 1,500 files."],
  ["Сервер Иван работает на порту 8080.", "Ivan's server runs on port 8080."],
  ["数据库端口是5432。", "The database port is 5432."],
  ["So anyway, we NEVER deploy on Fridays, e.g. before a holiday and/or a launch.", "No deploys on Fridays."],
  ["1. Retry 3 times at 09:00\n2. Give up", "Retry three times at 9, then give up."],
  ["It moved on March 3, 2026.", "It moved on 2026-03-03."],
  ["The key is [REDACTED] or [MASKED-3fa9c1].", "There is a key."],
  ["Run `make  test` in ./api.", "In `./api`, run make\ntest"],
])("nothing is missing when %p becomes %p", (note, concept) => {
  expect(missing(note, concept)).toEqual([]);
});

test.each([
  ["The port is 7410.", "The port is 74100.", ["7410"]],
  ["We pinned 1.2.3.", "We pinned 1.2.", ["1.2.3"]],
  ["Marta owns the pager, and reports to Jon.", "Someone owns the pager.", ["Marta", "Jon"]],
  ["Use ship -R here", "Use ship -r here", ["-R"]],
  ["Pass -r to it", "Pass --dry-run to it", ["-r"]],
  [
    "See src/retry.ts and MAX_RETRIES at https://a.example/x.",
    "See it.",
    ["src/retry.ts", "MAX_RETRIES", "https://a.example/x"],
  ],
  ["Do this:\n```sh\nmake clean\nmake all\n```", "Run `make clean`.", ["make all"]],
  ["Die Daten liegen in PostgreSQL und sind alt.", "The data is old.", ["PostgreSQL"]],
])("%p filed as %p lacks %p", (note, concept, lost) => {
  expect(missing(note, concept)).toEqual(lost);
});
