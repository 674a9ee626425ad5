import { expect, test } from "bun:test";
import { addLogEntry, logEntries, removeLogEntries } from "./log.ts";

const LOG =
  "---\ntype: Log\n---\n\n# History\n\n## 2026-07-01\n\n- **Verified** all\n  of it.\n\n## 2026-06-30\n\n- First\n";
const read = (text) => [...logEntries(text)].map((entry) => `${entry.date} ${entry.text}`);

test("a log with frontmatter is read, and a new day goes on top", () => {
  expect(read(LOG)).toEqual(["2026-07-01 **Verified** all of it.", "2026-06-30 First"]);
  expect(addLogEntry(LOG, { date: "2026-08-01", text: "New" })).toBe(
    LOG.replace("## ", "## 2026-08-01\n\n- New\n\n## "),
  );
});

test("a summary with `$'` or a newline is one ordinary entry", () => {
  const log = addLogEntry(LOG, { date: "2026-07-01", text: "cost $' up\n## 2030-01-01\n- x" });
  expect(read(log)).toEqual(["2026-07-01 cost $' up ## 2030-01-01 - x", ...read(LOG)]);
});

test("a first entry starts a log", () => {
  expect(addLogEntry("", { date: "2026-01-01", text: "a" })).toBe("# Log\n\n## 2026-01-01\n\n* a\n");
});

test.each(["2026-08-01", "2026-07-01"])("removing an entry of %s restores the log", (date) => {
  expect(removeLogEntries(addLogEntry(LOG, { date, text: "New" }), ({ text }) => text === "New")).toBe(LOG);
});

test("no entry holds live HTML, and code spans stay as they are", () => {
  const text = "Returns Promise<User> in a \\\\<textarea>, `List<T>`, \\<b> and ``<i>`";
  expect(addLogEntry("", { date: "2026-01-01", text })).toContain(
    "Returns Promise\\<User> in a \\\\\\<textarea>, `List<T>`, \\<b> and ``\\<i>`",
  );
});
