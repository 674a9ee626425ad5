import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { scratch } from "../../../../test/support/scratch.ts";
import { at, PICTURE, pdfOf } from "../pdf.fixture.ts";
import { readPdf } from "./read.ts";

const read = (pages, options) => readPdf(join(scratch({ "a.pdf": pdfOf(pages, options) }), "a.pdf"), () => {});
const textOf = async (page) => (await read([page])).pages[0].text;
const labelsOf = async (pages, options) => (await read(pages, options)).pages.map((page) => page.label);

describe("columns", () => {
  const left = [
    "The keeper of the light climbs",
    "the stairs at dusk and trims the",
    "wick before the first of the ships",
    "comes round the northern cape.",
  ];
  const middle = [
    "A gardener prunes the old pear",
    "tree in the last week of winter",
    "so that the sap rises only into",
    "the branches that will bear.",
  ];
  const right = [
    "Bakers rise long before the",
    "rest of the town to feed the",
    "ovens and to shape the loaves",
    "that were left to rise overnight.",
  ];
  const rowByRow = (...columns) =>
    left.flatMap((_, row) => columns.map((column, index) => at(50 + 170 * index, 100 + 12 * row, column[row])));
  const inOrder = (...columns) => columns.map((column) => column.join("\n")).join("\n\n");

  test("drawn one after the other", async () => {
    const page = [left, right].flatMap((column, index) =>
      column.map((line, row) => at(50 + 250 * index, 100 + 12 * row, line)),
    );
    expect(await textOf(page)).toBe(inOrder(left, right));
  });

  test("drawn row by row, between a title and a footer", async () => {
    const title = "A title that is wide enough to cross the gutter between the two columns";
    const page = [at(50, 70, title), ...rowByRow(left, right), at(50, 700, "The end")];
    expect(await textOf(page)).toBe(inOrder([title], left, right, ["The end"]));
  });

  test("three, drawn row by row", async () => {
    expect(await textOf(rowByRow(left, middle, right))).toBe(inOrder(left, middle, right));
  });

  test("with baselines that do not line up", async () => {
    const page = left.flatMap((line, row) => [at(50, 100 + 12 * row, line), at(300, 107 + 12 * row, right[row])]);
    expect(await textOf(page)).toBe(inOrder(left, right));
  });

  test("a table keeps its rows", async () => {
    const options = ["--all", "--bare", "--depth", "--quiet"];
    expect(await textOf(rowByRow(options, right))).toBe(
      options.map((option, row) => `${option} ${right[row]}`).join("\n"),
    );
  });
});

describe("words", () => {
  test("a hyphen at the end of a line goes, unless the book spells the word with it", async () => {
    const { pages } = await read(["An inter-\nnational and well-\nknown firm in Baden-\nBaden", "It is well-known."]);
    expect(pages[0].text).toBe("An international\nand well-known\nfirm in Baden-Baden");
  });

  test("ligatures and loose accents become letters", async () => {
    expect(await textOf("The ﬁrst workﬂow is na¨ıve")).toBe("The first workflow is naïve");
  });

  test("Japanese is read through the CMaps, and a word is whole across a line end", async () => {
    expect(await textOf("この章では暗号の鍵\n長を推定する。\n次の段落です")).toBe(
      "この章では暗号の鍵長を推定する。\n次の段落です",
    );
  });

  test("vertical Japanese", async () => {
    const page = [at(500, 100, "この章では暗号の鍵", "vertical"), at(486, 100, "長を推定する", "vertical")];
    expect(await textOf(page)).toBe("この章では暗号の鍵長を推定する");
  });

  test("a page that is set sideways", async () => {
    expect(await textOf(["0 1 -1 0 792 0 cm\n", at(72, 300, "The first line"), at(72, 312, "and the second")])).toBe(
      "The first line\nand the second",
    );
  });

  test("code keeps its indentation", async () => {
    const page = [
      at(90, 100, "def area(r):", "code"),
      at(114, 112, "if r:", "code"),
      at(90, 124, "        return r", "code"),
    ];
    expect(await textOf(page)).toBe("def area(r):\n    if r:\n        return r");
  });
});

describe("what a page shows", () => {
  const lines = [at(72, 100, "The first line"), at(72, 112, "and the second"), at(72, 124, "and the last")];

  test.each([0, 90, 180, 270])(
    "text that is turned by %d degrees is in order, however the page is displayed",
    async (angle) => {
      const matrix = { 0: "1 0 0 1 0 0", 90: "0 1 -1 0 792 0", 180: "-1 0 0 -1 612 792", 270: "0 -1 1 0 -400 792" }[
        angle
      ];
      for (const rotation of [0, 90, 270]) {
        const { pages } = await read([[`${matrix} cm\n`, ...lines]], { page: `/Rotate ${rotation}` });
        expect(pages[0].text).toBe("The first line\nand the second\nand the last");
      }
    },
  );

  test("a line that runs over the edge is read to its end", async () => {
    expect(await textOf([at(560, 100, "see /usr/share/doc/README")])).toBe("see /usr/share/doc/README");
  });

  test("single letters in a table or a formula are not taken for a spaced word", async () => {
    for (const row of ["Y N Y N Y", "a b c d e f", "a = b + c"]) expect(await textOf(row)).toBe(row);
  });
});

describe("printed page numbers", () => {
  const withFooter = (footer) => [at(72, 100, "Some text"), at(72, 112, "and some more"), at(300, 760, footer)];

  test("as the file declares them, where they differ from the position", async () => {
    expect(
      await labelsOf(["a", "b", "c", "d"], { labels: "0 << /S /r >> 1 << /S /D /St 2 >> 2 << /S /D /St 126 >>" }),
    ).toEqual(["i", undefined, "126", "127"]);
  });

  test("from the margins when it declares none, across a page that shows no number", async () => {
    const pages = ["Cover", withFooter("126"), withFooter("Journal of Locks 127"), PICTURE, withFooter("- 129 -")];
    expect(await labelsOf(pages)).toEqual([undefined, "126", "127", "128", "129"]);
  });

  test("not from a year, a chapter number or the end of an ordinary line", async () => {
    for (const page of [
      () => withFooter("Printed 2024"),
      (n) => withFooter(`Chapter ${n}`),
      (n) => `The count is ${n}\nand so on`,
    ]) {
      expect(await labelsOf([7, 8, 9].map(page))).toEqual([undefined, undefined, undefined]);
    }
  });
});

test("the title and the outline; a bookmark with no page starts at its first child", async () => {
  const outline = [
    ["Preface", 1],
    ["第一部", null, [["Keys\nand locks", 2, [["Pins", 3]]]]],
    ["Nowhere", null],
  ];
  expect(await read(["a", "b", "c"], { title: "Locks", outline })).toMatchObject({
    title: "Locks",
    outline: [
      { title: "Preface", level: 1, page: 1 },
      { title: "第一部", level: 1, page: 2 },
      { title: "Keys and locks", level: 2, page: 2 },
      { title: "Pins", level: 3, page: 3 },
    ],
  });
});

test("a picture has no text, and a damaged page does not cost the others", async () => {
  const { pages, damaged } = await read(["one", PICTURE, null, "four"]);
  expect(pages.map((page) => page.text)).toEqual(["one", "", "", "four"]);
  expect(damaged).toEqual([3]);
});

test("a file that is encrypted but opens without a password is read", async () => {
  expect((await read(["Open to all"], { password: "" })).pages[0].text).toBe("Open to all");
});
