import { expect, test } from "bun:test";
import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { scratch, snapshot } from "../../../test/support/scratch.ts";
import { checkReader } from "./doctor.ts";
import { extract } from "./extract.ts";
import { LOCKS, openLibrary, pdfFile } from "./library.fixture.ts";
import { MAX_PAGES, MAX_PDF_BYTES } from "./limits.ts";
import { extractor, PICTURE } from "./pdf.fixture.ts";
import { pdfsAt } from "./pdf-files.ts";

test("the same bytes are one book, which takes the latest name and shelf and keeps its id", async () => {
  await using opened = openLibrary();
  const { library, bundle } = opened;
  const first = pdfFile("draft.pdf", ["Some words"], { title: "Microsoft Word - draft.doc" });
  const second = pdfFile("Final.pdf", Buffer.from(await Bun.file(first).bytes()));
  const outcomes = await Promise.all([1, 2, 3].map(() => library.add(first, { shelf: "old" })));
  expect(outcomes.map(({ outcome }) => outcome).sort()).toEqual(["added", "known", "known"]);
  expect(bundle.history()).toHaveLength(1);

  expect(await library.add(second)).toMatchObject({
    outcome: "updated",
    book: { id: "draft", title: "Final", file: "Final.pdf", shelf: "old" },
  });
  expect((await library.add(second, { shelf: "new" })).book.shelf).toBe("new");
  expect((await library.add(second, { shelf: "" })).book.shelf).toBeUndefined();
  expect(await library.list()).toHaveLength(1);
});

test("another book, a note or a reserved name is never overwritten", async () => {
  await using opened = openLibrary({ "books/guide.md": "My own note" });
  const idOf = async (name, text) => (await opened.library.add(pdfFile(name, [text]))).book.id;
  expect([await idOf("guide.pdf", "one"), await idOf("Guide.pdf", "two"), await idOf("index.pdf", "three")]).toEqual([
    "guide-2",
    "guide-3",
    "index-2",
  ]);
  expect(opened.bundle.read("/books/guide.md").text).toBe("My own note");
});

test("progress counts the pages; secrets and damaged pages are reported", async () => {
  await using opened = openLibrary();
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const seen = [];
  const { warnings } = await opened.library.add(pdfFile("a.pdf", ["one", null, `export API_KEY=${secret}`]), {
    progress: (done, total) => seen.push(`${done}/${total}`),
  });
  expect(seen).toEqual(["1/3", "2/3", "3/3"]);
  expect(warnings).toEqual(["Too damaged to read: page 2.", expect.stringMatching(/redacted.*page 3/)]);
  expect(JSON.stringify(snapshot(opened.root))).not.toContain(secret);
});

function oversized() {
  const path = pdfFile("a.pdf", LOCKS);
  truncateSync(path, MAX_PDF_BYTES + 1);
  return path;
}

test.each([
  ["encrypted", () => pdfFile("a.pdf", ["secret"], { password: "open sesame" }), /a\.pdf is encrypted.*qpdf --decrypt/],
  ["cut short", () => pdfFile("a.pdf", LOCKS.subarray(0, 900)), /a\.pdf is damaged/],
  ["a scan", () => pdfFile("a.pdf", [PICTURE, PICTURE]), /no text on its 2 pages.*OCR/],
  ["too large", oversized, /too large.*1024 MiB.*Split/],
  ["too long", () => pdfFile("a.pdf", Array(MAX_PAGES + 1).fill([])), /20,001 pages; the limit is 20,000/],
  ["empty", () => pdfFile("a.pdf", Buffer.alloc(0)), /is empty/],
  ["a web page", () => pdfFile("a.pdf", Buffer.from("<html>Sign in</html>")), /not a PDF/],
  ["compressed", () => pdfFile("a.pdf.gz", Buffer.from(Bun.gzipSync(LOCKS))), /gunzip/],
  ["a folder", () => scratch(), /is a folder/],
  ["missing", () => join(scratch(), "a.pdf"), /There is no file/],
  ["relative", () => "a.pdf", /not an absolute path/],
])("a file that is %s gets a clear error, and nothing is stored", async (_, path, message) => {
  await using opened = openLibrary();
  const error = await opened.library.add(path()).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(message);
  expect(snapshot(opened.root)).toEqual({});
});

test("closing ends a reading under way", async () => {
  await using opened = openLibrary();
  const adding = opened.library.add(pdfFile("a.pdf", Array(3000).fill("words")), {
    progress: () => opened.library.close(),
  });
  await expect(adding).rejects.toThrow(/stopped before .* was added/);
  expect(snapshot(opened.root)).toEqual({});
});

test("a reader that hangs or dies in a page is ended, and the page is named", async () => {
  const reader = (then) => [process.execPath, "-e", `console.log('{"done":6,"total":9}'); ${then}`];
  await expect(extract("/a.pdf", { command: reader("process.exit(3)") })).rejects.toThrow(
    /page 7 \(it ended with code 3\)/,
  );
  await expect(extract("/a.pdf", { command: reader("setInterval(() => {}, 1000)"), stallMs: 100 })).rejects.toThrow(
    "no progress",
  );
});

test("doctor tries the reader", async () => {
  expect(await checkReader(extractor)).toMatchObject({ status: "ok" });
  expect(await checkReader([join(scratch(), "bun")])).toMatchObject({
    status: "fail",
    detail: expect.stringContaining("did not start"),
  });
});

test("a folder gives its PDFs at any depth, once, without hidden ones", () => {
  const folder = scratch({ "b.PDF": "", "a/c.pdf": "", "a/._c.pdf": "", ".trash/d.pdf": "", "notes.txt": "" });
  symlinkSync(folder, join(folder, "a/loop"));
  const skipped = [];
  expect(pdfsAt(folder, (problem) => skipped.push(problem))).toEqual([join(folder, "a/c.pdf"), join(folder, "b.PDF")]);
  expect(skipped).toEqual([]);
});

test("a folder's PDFs come folder by folder, through links, whatever the names", () => {
  const names = ["a/z.pdf", "a-b.pdf", "c.pdf/[1] (x).pdf", "line\nbreak/d.pdf"];
  const folder = scratch(Object.fromEntries([...names, "node_modules/e.pdf"].map((name) => [name, ""])));
  symlinkSync(scratch({ "f.pdf": "" }), join(folder, "linked"));
  const expected = [...names, "linked/f.pdf"].map((name) => join(folder, name));
  expect(pdfsAt(folder, expect.unreachable)).toEqual(expected);
});
