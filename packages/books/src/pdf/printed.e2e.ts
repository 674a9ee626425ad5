import { beforeAll, describe, expect, test } from "bun:test";
import { hasChromium, printToPdf } from "../../../../test/support/browser.ts";
import { openLibrary, pdfFile } from "../library.fixture.ts";
import { readPdf } from "./read.ts";

const narrow = (html) => `<p style="width: 150px">${html}</p>`;
const dropCap = (text) => `<p>Before it.</p><p class="drop" style="width: 250px">${text}</p>`;
const rightToLeft = (text) => [`<p dir="rtl">${text}</p>`, text];
const SEA = "on the rocks, to warn the ships that pass by night of the danger that lies below.";

/** What each shows, its HTML, and its text with one space for any white space. */
const PAGES = [
  ["a power", "10<sup>6</sup> litres, 10<sup>-3</sup>m, 2<sup>n+1</sup>", "10^6 litres, 10^-3 m, 2^(n+1)"],
  ["a footnote", "$480<sup>2</sup> a harbour<sup>12</sup><p><sup>12</sup>Dues", "$480^2 a harbour^12 ^12 Dues"],
  ["other small type", "H<sub>2</sub>O, 101<sub>2</sub>, 4<sup>th</sup>, a<small>b</small>", "H2O, 101_2, 4th, ab"],
  ["a wrapped flag", narrow("Run it with --skip-verify-checks"), "Run it with --skip-verify-checks"],
  ["a flag wrapped in its dashes", narrow("Run it again with --skip-all"), "Run it again with --skip-all"],
  ["a wrapped address", narrow("https://example.com/getting-started"), "https://example.com/getting-started"],
  ["a split word", narrow("steps for the inter&shy;national&shy;isation"), "steps for the internationalisation"],
  ["Arabic", ...rightToLeft("الاتصال بالشبكة لا يعمل")],
  ["a number in Arabic", ...rightToLeft("السعر 25.5 دولار، في الليل")],
  ["Latin words in Hebrew", ...rightToLeft("הרץ את git pull לפני (כל) שינוי 123 פעמים.")],
  ["a Hebrew line that is mostly Latin", ...rightToLeft("הרץ git pull origin")],
  ["Hebrew with vowels", ...rightToLeft("שָׁלוֹם עוֹלָם")],
  ["Hebrew words in English", "The words שלום עולם mean hello.", "The words שלום עולם mean hello."],
  ["a drop cap", dropCap(`Lighthouses stand ${SEA}`), `Before it. Lighthouses stand ${SEA}`],
  ["a drop cap that is a word", dropCap(`A keeper stands ${SEA}`), `Before it. A keeper stands ${SEA}`],
  ...[0.1, 0.25, 0.5, 1].map((em) => [
    `letters ${em} em apart`,
    `<h2 style="letter-spacing: ${em}em">CHAPTER 12 The Keepers</h2>`,
    "CHAPTER 12 The Keepers",
  ]),
];

const textsOf = async (pdf) => (await readPdf(pdfFile("a.pdf", pdf), () => {})).pages.map(({ text }) => text);
/** Changes a page's dictionary. PDFium finds the objects again, though they have moved. */
const withBox = (pdf, entry) =>
  Buffer.from(pdf.toString("latin1").replace("/MediaBox", `${entry} /MediaBox`), "latin1");

describe.if(hasChromium())("a PDF that Chromium prints", () => {
  let pdf = null;
  let texts = [];
  beforeAll(async () => {
    const style = "<style>.drop::first-letter { float: left; font-size: 3.4em; line-height: 0.9 }</style>";
    pdf = await printToPdf(style + PAGES.map(([, html]) => `<div style="break-after: page">${html}</div>`).join(""));
    texts = await textsOf(pdf);
  });

  test.each(PAGES.map(([name, , text], page) => [name, text, page]))("%s reads as it is shown", (_, text, page) => {
    expect(texts[page].replace(/\s+/g, " ")).toBe(text.normalize("NFC"));
  });

  test("a word is found beside its footnote mark, after a drop cap and in a spaced heading", async () => {
    await using opened = openLibrary();
    await opened.library.add(pdfFile("a.pdf", pdf));
    for (const query of ["harbour", "lighthouses", "chapter", "الاتصال"]) {
      expect((await opened.library.search({ query })).hits[0]?.text.toLowerCase()).toContain(query);
    }
  });

  test("each half of a cropped spread has its own text, and a turned page its order", async () => {
    const half = (side) => `<p style="width: 50%">${side} one<br>${side} two<br>${side} three</p>`;
    const spread = await printToPdf(`<div style="display: flex; gap: 80px">${half("left")}${half("right")}</div>`);
    expect(await textsOf(withBox(spread, "/CropBox [0 0 306 792]"))).toEqual(["left one\nleft two\nleft three"]);
    expect(await textsOf(withBox(spread, "/CropBox [306 0 612 792]"))).toEqual(["right one\nright two\nright three"]);
    expect(await textsOf(withBox(spread, "/Rotate 90"))).toEqual(await textsOf(spread));
  });
});
