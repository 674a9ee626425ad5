import { createHash } from "node:crypto";
import { join } from "node:path";

/** The command line of the PDF reader, from source. */
export const extractor = [process.execPath, join(import.meta.dir, "extract-main.ts")];

const FONTS = `
  /plain << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /BaseEncoding /WinAnsiEncoding
    /Differences [1 /fi /fl /dieresis /dotlessi] >> >>
  /code << /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>
  /japanese ${japaneseFont("H")}
  /vertical ${japaneseFont("V")}`;

/** A font that is not embedded and has no Unicode table: its text can be read only through Adobe's CMaps. */
function japaneseFont(direction) {
  return `<< /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-${direction} /DescendantFonts [
    << /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3 /DW 1000
      /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >>
      /FontDescriptor << /Type /FontDescriptor /FontName /HeiseiMin-W3 /Flags 6 /FontBBox [0 -141 1000 859]
        /Ascent 859 /Descent -141 /CapHeight 700 /ItalicAngle 0 /StemV 70 >> >> ] >>`;
}

const utf16 = (text) => Buffer.from(text, "utf16le").swap16().toString("hex");
const literal = (text) => `<feff${utf16(text)}>`;

/** Draws one line of 10-point text, `y` points below the top of the page. `ﬁ`, `ﬂ`, `¨` and `ı` are glyphs of their own. */
export function at(x, y, text, font = /[\u3000-\u9fff]/.test(text) ? "japanese" : "plain") {
  const latin = text.replace(/[ﬁﬂ¨ı]/g, (glyph) => String.fromCharCode("ﬁﬂ¨ı".indexOf(glyph) + 1));
  const hex = font === "plain" || font === "code" ? Buffer.from(latin, "latin1").toString("hex") : utf16(text);
  return `BT /${font} 10 Tf ${x} ${792 - y} Td <${hex}> Tj ET\n`;
}

/** The drawing of a page that is only a picture. */
export const PICTURE = ["q 400 0 0 400 100 200 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 00ff7f20> EI Q\n"];

/**
 * The bytes of a PDF. A page is its text, or a list of drawings made by `at`, or null for a page that is missing.
 * `outline` holds [title, page, children?]. `labels` is the PDF's own syntax, such as `0 << /S /D /St 126 >>`.
 * `page` adds to each page's dictionary.
 * With `password` (which may be empty) the file is encrypted.
 */
export function pdfOf(pages, { title, outline = [], labels, password, page: more = "" } = {}) {
  const objects = ["", ""];
  const add = (body) => objects.push(body);
  const cipher = password === undefined ? undefined : encryption(password);
  const resources = add(`<< /Font << ${FONTS} >> >>`);
  const pageIds = pages.map((page) => {
    if (page === null) return add("(not a page)");
    const drawings = Array.isArray(page) ? page : page.split("\n").map((line, row) => at(72, 100 + 12 * row, line));
    const content = Buffer.from(drawings.join(""));
    const stream = (cipher?.encrypt(objects.length + 1, content) ?? content).toString("latin1");
    const contents = add(`<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`);
    return add(
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources ${resources} 0 R /Contents ${contents} 0 R ${more} >>`,
    );
  });
  const bookmarks = (entries) => {
    const ids = entries.map(() => add(""));
    for (const [index, [name, page, children = []]] of entries.entries()) {
      const next = ids[index + 1] ? `/Next ${ids[index + 1]} 0 R` : "";
      const target = page ? `/Dest [${pageIds[page - 1]} 0 R /Fit]` : "";
      objects[ids[index] - 1] = `<< /Title ${literal(name)} ${target} ${next} ${bookmarks(children)} >>`;
    }
    return ids.length ? `/First ${ids[0]} 0 R /Last ${ids.at(-1)} 0 R` : "";
  };
  const outlines = add(`<< ${bookmarks(outline)} >>`);
  objects[0] = `<< /Type /Catalog /Pages 2 0 R /Outlines ${outlines} 0 R ${labels ? `/PageLabels << /Nums [${labels}] >>` : ""} >>`;
  objects[1] = `<< /Type /Pages /Count ${pages.length} /Kids [${pageIds.map((id) => `${id} 0 R`).join(" ")}] >>`;
  const info = add(title ? `<< /Title ${literal(title)} >>` : "<< >>");
  const locked = cipher ? `/Encrypt ${add(cipher.dictionary)} 0 R /ID [(id) (id)]` : "";

  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, body] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${body}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info ${info} 0 R ${locked} >>`;
  return Buffer.from(`${file}${table}${trailer}\nstartxref\n${file.length}\n%%EOF\n`, "latin1");
}

/** The PDF standard's security handler, revision 2. */
function encryption(password) {
  const padding = Buffer.from("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a", "hex");
  const md5 = (...parts) =>
    createHash("md5")
      .update(Buffer.concat(parts.map((part) => Buffer.from(part))))
      .digest();
  const owner = Buffer.alloc(32, 7);
  const padded = Buffer.concat([Buffer.from(password), padding]).subarray(0, 32);
  const key = md5(padded, owner, [0xfc, 0xff, 0xff, 0xff], "id").subarray(0, 5);
  return {
    dictionary: `<< /Filter /Standard /V 1 /R 2 /P -4 /O <${owner.toString("hex")}> /U <${rc4(key, padding).toString("hex")}> >>`,
    encrypt: (id, bytes) => rc4(md5(key, [id & 255, id >> 8, 0, 0, 0]).subarray(0, 10), bytes),
  };
}

function rc4(key, bytes) {
  const box = Array.from({ length: 256 }, (_, index) => index);
  let j = 0;
  const stir = (i, extra) => {
    j = (j + box[i] + extra) & 255;
    [box[i], box[j]] = [box[j], box[i]];
    return box[(box[i] + box[j]) & 255];
  };
  for (let i = 0; i < 256; i++) stir(i, key[i % key.length]);
  j = 0;
  return Buffer.from(bytes.map((byte, index) => byte ^ stir((index + 1) & 255, 0)));
}
