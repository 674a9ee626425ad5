import { expect, test } from "bun:test";
import { readText } from "@librarian/base/encoding";
import { addLogEntry, logEntries, removeLogEntries } from "@librarian/okf";
import { scratch } from "../../../../test/support/scratch.ts";
import { addToLog, newestEntries, removeFromLog } from "./log-file.ts";

const day = (age) => new Date(Date.UTC(2026, 0, 400 - age)).toISOString().slice(0, 10);
const entriesOf = (age) => Array.from({ length: 20 }, (_, i) => `- Café entry ${i} of day <${age}>\n  and more\n`);
const LONG = `# Log\n\n${Array.from({ length: 400 }, (_, age) => `## ${day(age)}\n\n${entriesOf(age).join("")}\n`).join("")}`;

test.each([
  ["UTF-8", Buffer.from(LONG)],
  ["UTF-8 with a mark and CRLF", Buffer.from(`\uFEFF${LONG.replaceAll("\n", "\r\n")}`)],
  ["UTF-16", Buffer.from(`\uFEFF${LONG}`, "utf16le")],
  ["Latin-1", Buffer.from(LONG, "latin1")],
])("a long log in %s, worked on in parts, comes out as it would whole", (_encoding, log) => {
  const root = scratch({ "log.md": log });
  const text = readText(log);
  for (const date of [day(-1), day(0), day(300), day(500)]) {
    const [{ after }] = addToLog(root, date, ["Né"]);
    expect(readText(after)).toBe(addLogEntry(text, { date, text: "Né" }));
  }
  const [{ after }] = removeFromLog(root, ["<250>", "entry 7 "]);
  expect(readText(after)).toBe(removeLogEntries(text, (entry) => /<250>|entry 7 /.test(entry.text)));
  expect([...logEntries(text).take(3000)]).toMatchObject(newestEntries(log, 3000));
});
