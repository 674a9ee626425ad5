import { fstatSync, readSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { init, type WrappedPdfiumModule } from "@embedpdf/pdfium";
import wasmPath from "@embedpdf/pdfium/pdfium.wasm" with { type: "file" };
import { UserError } from "@librarian/base/errors";
import { type Heap, shownGlyphs } from "./text-page.ts";
import type { Glyph, OutlineEntry } from "./types.ts";

const NEEDS_PASSWORD = 4;
const UNKNOWN_ENCRYPTION = 5;
const SCRATCH_BYTES = 4096;
const MAX_OUTLINE_DEPTH = 16;

/** A PDF opened by PDFium, which runs as WebAssembly and runs none of the file's scripts. It lives as long as its process. */
export class Pdf {
  private readonly scratch: number;
  private readonly handle: number;

  /** Opens the file behind a descriptor. PDFium reads only the parts that it needs, so a large scan costs little memory. */
  static async open(descriptor: number): Promise<Pdf> {
    // In a build the path is relative to the entry file; from source it is absolute.
    const wasmBinary = await Bun.file(resolve(dirname(Bun.main), wasmPath)).arrayBuffer();
    const library = await init({ wasmBinary });
    library.PDFiumExt_Init();
    return new Pdf(library, descriptor);
  }

  private constructor(
    private readonly library: WrappedPdfiumModule,
    descriptor: number,
  ) {
    const { wasmExports, addFunction } = library.pdfium;
    const readBlock = (_: number, position: number, buffer: number, size: number): number =>
      Number(readSync(descriptor, this.heap.HEAPU8, buffer, size, position) === size);
    const fileAccess = wasmExports.malloc(12);
    this.heap.HEAPU32.set([fstatSync(descriptor).size, addFunction(readBlock, "iiiii"), 0], fileAccess / 4);
    this.scratch = wasmExports.malloc(SCRATCH_BYTES);
    this.handle = library.FPDF_LoadCustomDocument(fileAccess, "");
    if (!this.handle) throw refusal(library.FPDF_GetLastError());
  }

  get pageCount(): number {
    return this.library.FPDF_GetPageCount(this.handle);
  }

  metadata(key: "Title" | "Author"): string {
    return this.string((buffer, size) => this.library.FPDF_GetMetaText(this.handle, key, buffer, size));
  }

  /** The label that the file declares for a page (from 1), or "". */
  label(page: number): string {
    return this.string((buffer, size) => this.library.FPDF_GetPageLabel(this.handle, page - 1, buffer, size));
  }

  /** The bookmarks, in order. One that leads to no page of this file starts where its first child does, or is left out. */
  outline(): OutlineEntry[] {
    const { library, handle } = this;
    const seen = new Set<number>();
    const children = (parent: number, level: number): OutlineEntry[] => {
      const entries: OutlineEntry[][] = [];
      let mark = library.FPDFBookmark_GetFirstChild(handle, parent);
      for (; mark && !seen.has(mark); mark = library.FPDFBookmark_GetNextSibling(handle, mark)) {
        seen.add(mark);
        const title = this.string((buffer, size) => library.FPDFBookmark_GetTitle(mark, buffer, size));
        const below = level < MAX_OUTLINE_DEPTH ? children(mark, level + 1) : [];
        const page = this.target(mark) ?? below[0]?.page;
        if (page) entries.push([{ title, level, page }], below);
      }
      return entries.flat();
    };
    return children(0, 1);
  }

  /** The characters that a page shows, in the order that they are drawn, with spaces between words. Undefined when it is damaged. */
  glyphs(page: number): Glyph[] | undefined {
    const { library, scratch } = this;
    const loaded = library.FPDF_LoadPage(this.handle, page - 1);
    if (!loaded) return undefined;
    const glyphs = shownGlyphs(library, loaded, scratch);
    library.FPDF_ClosePage(loaded);
    return glyphs;
  }

  private target(bookmark: number): number | undefined {
    const destination = this.library.FPDFBookmark_GetDest(this.handle, bookmark);
    const action = this.library.FPDFBookmark_GetAction(bookmark);
    const staysInFile = !action || this.library.FPDFAction_GetType(action) === 1;
    const index = destination && staysInFile ? this.library.FPDFDest_GetDestPageIndex(this.handle, destination) : -1;
    return index >= 0 && index < this.pageCount ? index + 1 : undefined;
  }

  /** Calls a function that fills a buffer with UTF-16 and returns the bytes that it needs, the final zero included. */
  private string(fill: (buffer: number, size: number) => number): string {
    const { malloc, free } = this.library.pdfium.wasmExports;
    const size = fill(0, 0);
    if (size <= 2) return "";
    const buffer = malloc(size);
    fill(buffer, size);
    const text = Buffer.from(this.heap.HEAPU8.slice(buffer, buffer + size - 2)).toString("utf16le");
    free(buffer);
    return text;
  }

  /** Fetched anew at each use: the views are replaced when the memory grows. */
  private get heap(): Heap {
    return this.library.pdfium as unknown as Heap;
  }
}

function refusal(code: number): UserError {
  if (code === NEEDS_PASSWORD || code === UNKNOWN_ENCRYPTION) {
    return new UserError(
      "is encrypted. Add a copy saved without its password or DRM, as from `qpdf --decrypt --password=... in.pdf out.pdf`.",
    );
  }
  return new UserError("is damaged or incomplete. Download it again, or repair it with `qpdf in.pdf out.pdf`.");
}
