import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { connect, offlineEnv } from "../../../../test/support/librarian.ts";
import { needs } from "../../../../test/support/needs.ts";
import { repoRoot, scratch } from "../../../../test/support/scratch.ts";

const folder = join(repoRoot, ".tools/pdfs");
const ready = existsSync(join(folder, "installed")) && Bun.which("pdftotext") !== null;
const SAMPLES = 30;

const letters = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
/** Whole sentences of running text: no code, addresses or formulas, which two extractors may order differently. */
const ENGLISH = /(?<=^|\. )[A-Z][a-z]*(?:,? [A-Za-z][a-z-]*){9,30}\.(?= |$)/g;
const JAPANESE = /(?<=^|。)[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー、]{25,90}。/gu;

/** Sentences as pdftotext has them, evenly spread over the book. Each occurs once, so its page is not in doubt. */
async function sampleSentences(file, pattern) {
  const pages = (await Bun.$`pdftotext ${file} -`.text()).split("\f");
  const whole = letters(pages.join(""));
  const sentences = pages
    .flatMap((text, index) =>
      text
        .split("\n\n")
        .flatMap((paragraph) => paragraph.replaceAll("\n", pattern === JAPANESE ? "" : " ").match(pattern) ?? [])
        .map((sentence) => ({ sentence, page: index + 1 })),
    )
    .filter(({ sentence }) => whole.indexOf(letters(sentence)) === whole.lastIndexOf(letters(sentence)));
  expect(sentences.length).toBeGreaterThanOrEqual(SAMPLES);
  return Array.from({ length: SAMPLES }, (_, index) => sentences[Math.floor((index * sentences.length) / SAMPLES)]);
}

describe.if(needs("A set of real PDFs", ready, "run scripts/test-tools/pdfs.sh"))(
  "real PDFs, through the build",
  () => {
    let server = null;
    beforeAll(async () => {
      server = await connect({ env: offlineEnv(scratch(), { LIBRARIAN_WAIT: "4m" }) });
    });
    afterAll(() => server.client.close());

    test.each([
      ["debian-reference.en.pdf", "prose and tables", ENGLISH],
      ["debian-reference.ja.pdf", "Japanese", JAPANESE],
      ["R-intro.pdf", "TeX's ligatures and hyphens", ENGLISH],
      ["Rcpp-introduction.pdf", "two columns", ENGLISH],
      ["refman.pdf", "2,400 pages", ENGLISH],
    ])("%s (%s): sentences are found and read on the page where pdftotext has them", async (name, _, pattern) => {
      const path = join(folder, name);
      const [, book_id] = /book_id: (.*)/.exec(await server.call("librarian_add_book", { path }));
      const misses = [];
      for (const { sentence, page } of await sampleSentences(path, pattern)) {
        const hits = await server.call("librarian_search_library", { query: sentence });
        // Another book may hold the same sentence, as two manuals hold one licence.
        const [, first] = new RegExp(`^\\d+\\. ${book_id} p\\.(\\d+)$`, "m").exec(hits) ?? [];
        if (Number(first) !== page) misses.push(`not the book's first hit: p.${page} ${sentence}`);
        const text = await server.call("librarian_read_pages", { book_id, page });
        if (!letters(text).includes(letters(sentence))) misses.push(`not on the page: p.${page} ${sentence}`);
      }
      expect(misses).toEqual([]);
    });

    test("a hit has the printed page and the chapter", async () => {
      await server.call("librarian_add_book", { path: join(folder, "R-intro.pdf") });
      const hits = await server.call("librarian_search_library", {
        query: "two sample t-statistic function twosam",
        book_id: "r-intro",
      });
      expect(hits).toMatch(
        /^1\. r-intro p\.\d+\n {3}printed page \d+ \| R-intro\.pdf \| 10 Writing your own functions > Simple examples\n/,
      );
    });

    test("the largest results stay within the size that clients take", async () => {
      await server.call("librarian_add_book", { path: join(folder, "R-intro.pdf") });
      const results = [
        await server.call("librarian_search_library", { query: "the function", limit: 40 }),
        await server.call("librarian_read_pages", { book_id: "r-intro", page: 3, until: 100 }),
      ];
      for (const text of results) expect(text).not.toContain("Cut at the size limit");
      expect(results[0]).toContain("\n40. ");
      expect(results[1]).toContain("Left out for length");
    });
  },
);
