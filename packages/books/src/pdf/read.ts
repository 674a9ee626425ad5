import { openSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { redact } from "@librarian/base/secrets/redact";
import { clip, oneLine, plural } from "@librarian/base/text";
import { MAX_PAGES, MAX_TEXT_BYTES, SPLIT_IT } from "../limits.ts";
import { numbersInMargins, printedLabels } from "./labels.ts";
import { textOf } from "./lines.ts";
import { readPage } from "./page.ts";
import { Pdf } from "./pdfium.ts";
import { mendWords, plainLetters } from "./spelling.ts";
import type { PdfText, Progress } from "./types.ts";

/** Reads a whole PDF. It blocks, so call it in its own process. A `UserError`'s message is to follow the file's name. */
export async function readPdf(path: string, progress: Progress): Promise<PdfText> {
  const pdf = await Pdf.open(openSync(path, "r"));
  const total = pdf.pageCount;
  if (total === 0) throw new UserError("has no pages. Check that it opens in a PDF viewer.");
  if (total > MAX_PAGES)
    throw new UserError(`has ${plural(total, "page")}; the limit is ${plural(MAX_PAGES, "page")}. ${SPLIT_IT}`);

  const texts: string[] = [];
  const declared: string[] = [];
  const margins: number[][] = [];
  const damaged: number[] = [];
  let bytes = 0;
  for (let page = 1; page <= total; page++) {
    const glyphs = pdf.glyphs(page);
    if (!glyphs) damaged.push(page);
    const lines = readPage(glyphs ?? []);
    const text = textOf(lines);
    bytes += Buffer.byteLength(text);
    if (bytes > MAX_TEXT_BYTES)
      throw new UserError(`holds more than ${MAX_TEXT_BYTES / 2 ** 20} MiB of text. ${SPLIT_IT}`);
    texts.push(text);
    declared.push(short(pdf.label(page), 40));
    margins.push(numbersInMargins(lines));
    progress(page, total);
  }

  const labels = printedLabels(declared, margins);
  const pages = mendWords(texts).map((text) => redact(text));
  return {
    title: short(pdf.metadata("Title"), 200) || undefined,
    author: short(pdf.metadata("Author"), 200) || undefined,
    outline: pdf.outline().map((entry) => ({ ...entry, title: short(entry.title, 200) || "Untitled" })),
    pages: pages.map(({ text }, index) => ({ text, label: labels[index] })),
    damaged,
    redacted: pages.flatMap(({ found }, index) => (found.length > 0 ? [index + 1] : [])),
  };
}

function short(text: string, size: number): string {
  return clip(redact(plainLetters(oneLine(text))).text, size);
}
