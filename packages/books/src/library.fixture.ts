import { join } from "node:path";
import { KnowledgeBase } from "@librarian/bundle";
import { scratch } from "../../../test/support/scratch.ts";
import { Library } from "./library.ts";
import { extractor, PICTURE, pdfOf } from "./pdf.fixture.ts";

/** Writes a PDF, from its bytes or its pages, and returns its path. */
export function pdfFile(name, pages, options) {
  return join(scratch({ [name]: Buffer.isBuffer(pages) ? pages : pdfOf(pages, options) }), name);
}

/** Four pages printed 126 to 129, of which the second is a picture, in two chapters. */
export const LOCKS = pdfOf(
  [
    "Pin tumblers\nThe driver pin rests on the key pin.",
    PICTURE,
    "A spring presses the stack down.\nWorn pins let a wrong key turn.\nThat ends the chapter.\n\n2 Levers\nA curtain hides the levers from a pick.",
    "Gates\nEach lever has a gate for the stump.",
  ],
  {
    title: "The Lock Book",
    labels: "0 << /S /D /St 126 >>",
    outline: [
      ["Pin tumblers", 1],
      ["Levers", 3, [["Gates", 4]]],
    ],
  },
);

/** A library on a new bundle that holds `files`. Use it with `await using`. */
export function openLibrary(files = {}, options = {}) {
  const root = options.root ?? scratch(files);
  const bundle = new KnowledgeBase({ root });
  const library = new Library({ bundle, extractor, actor: "test/1", ...options });
  return { root, bundle, library, [Symbol.asyncDispose]: () => bundle.close() };
}
