import { expect, test } from "bun:test";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { undo } from "@librarian/bundle";
import { releasedHome } from "../../../test/support/released-home.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { keepCorrections } from "./corrections.ts";
import { checkBooks } from "./doctor.ts";
import { openLibrary, pdfFile } from "./library.fixture.ts";
import { rereadText } from "./result-text.ts";

const PAGES = ["Run teh tool with --skip-\nverify today", "Then --dry-\nrun it", "The end"];

/** A book as version 0.1.0 added it, and as a person then corrected it. */
async function earlierBook() {
  const pdf = pdfFile("tools.pdf", PAGES);
  await using today = openLibrary();
  await today.library.add(pdf);
  const fresh = readFileSync(join(today.root, "books/tools.md"), "utf8");
  const added = fresh
    .replace(/reader: 2,?\s*/, "")
    .replace("skip-", "skip")
    .replace("dry-", "dry");
  const corrected = added.replace("teh", "the").replace("## Page 3", "My own note.\n\n## Page 3");
  return { pdf, added, corrected: corrected.replaceAll("\n", "\r\n") };
}

test("a book is read again with a person's corrections, notes and line ends, and that can be undone", async () => {
  const { pdf, added, corrected } = await earlierBook();
  await using opened = openLibrary();
  const { root, bundle, library } = opened;
  const edits = [{ path: "/books/tools.md", before: null, after: Buffer.from(added) }];
  await bundle.commit({ actor: "test/1", summary: "Added the book tools.pdf", edits });
  const file = join(root, "books/tools.md");
  writeFileSync(file, corrected);
  expect(checkBooks(root)).toMatchObject({ status: "warn", detail: expect.stringContaining(": tools.") });

  renameSync(pdf, `${pdf}.moved`);
  expect(checkBooks(root).detail).toContain("tools (its PDF has moved)");
  await expect(library.reread("tools")).rejects.toThrow("--pdf <path>");
  await expect(library.reread("tools", { pdf: pdfFile("tools.pdf", ["Other"]) })).rejects.toThrow("bytes differ");

  const reread = await library.reread("tools", { pdf: `${pdf}.moved` });
  expect(reread).toMatchObject({ changed: [1, 2], kept: [1, 2], knowsCorrections: true });
  const bodyOf = (text) => text.slice(text.indexOf("## Page 1"));
  expect(bodyOf(readFileSync(file, "utf8"))).toBe(bodyOf(corrected).replace("skip", "skip-").replace("dry", "dry-"));
  expect(checkBooks(root).status).toBe("ok");
  expect(rereadText(await library.reread("tools"))).toBe("tools needs no new reading.");

  await undo(bundle, reread.change, "test/1");
  expect(readFileSync(file, "utf8")).toBe(corrected);
});

test("without its history, a book gains only what cannot be a correction, and says so", async () => {
  const { corrected } = await earlierBook();
  await using opened = openLibrary({}, { root: scratch({ "books/tools.md": corrected }) });
  expect(rereadText(await opened.library.reread("tools"))).toContain("still reads otherwise");
  expect((await opened.library.read("tools", 1)).pages[0].text).toBe("Run the tool with --skip-verify\ntoday");
});

test("a book that the release stored is named by doctor, and is read again with its history", async () => {
  const { home, bundle: root } = releasedHome();
  await using opened = openLibrary({}, { root });
  expect(checkBooks(root).detail).toContain("earlier version");
  const reread = await opened.library.reread("tides", { pdf: join(home, "tides.pdf") });
  expect(reread).toMatchObject({ changed: [], kept: [], knowsCorrections: true });
  expect(checkBooks(root).status).toBe("ok");
});

test.each([
  ["the person's words win a clash", "It holds 106 l", "It holds 10⁶ l", "It holds 10^6 l", "It holds 10⁶ l"],
  ["a correction beside a gain", "teh 106 l", "the 106 l", "teh 10^6 l", "the 10^6 l"],
  ["a typed-in page stays", "", "A padlock", "", "A padlock"],
  ["forgotten words do not come back", "a b 106", "a b 106", "a quokka b 10^6", "a b 10^6"],
  ["a line that moves is not doubled", "c x\nb\na\n", "c y\nb\na\n", "a\nb\nc x\n", "a\nb\nc y\n"],
  ["a deleted word that moves stays deleted", "L a b ight", "a b ight", "a b Light", "a b ight"],
])("%s", (_, first, stored, fresh, merged) => {
  expect(keepCorrections(first, stored, fresh).text).toBe(merged);
});
