/** Ligatures, Arabic letter shapes, and the radicals that some fonts give for the ideographs that look like them. */
const PRESENTATION_FORMS = /[\ufb00-\ufdff\ufe70-\ufefc\u2e80-\u2fd5]/g;
/** Radicals that stand for common ideographs, and that Unicode's normalisation does not cover. */
const RADICALS =
  "⺠民⻁虎⻄西⻅见⻆角⻉贝⻋车⻑長⻓长⻔门⻘青⻙韦⻚页⻛风⻜飞⻝食⻢马⻣骨⻤鬼⻥鱼⻦鸟⻨麦⻩黄⻫斉⻬齐⻭歯⻮齿⻯竜⻰龙⻲亀⻳龟";
/** TeX fonts that have no Unicode table give their ligatures as these control codes, in two encodings. */
const TEX_LIGATURES = ["ff", "fi", "fl", "ffi", "ffl"];
const TEX_LIGATURE_STARTS = [0x0b, 0x1b];
/** The same fonts draw an accent and then its letter. The grave accent is left out: it is also the backquote. */
const ACCENTS: Record<string, string> = {
  "¨": "\u0308",
  "´": "\u0301",
  ˆ: "\u0302",
  "˜": "\u0303",
  ˇ: "\u030c",
  "¸": "\u0327",
  "˚": "\u030a",
  "˝": "\u030b",
};
const ACCENTED = new RegExp(`([${Object.keys(ACCENTS).join("")}])([a-zA-Zı])`, "g");
const WORD = /[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*/gu;
/** A word that ends in a hyphen, the line break, and the rest of the word with the space after it. */
const BROKEN_WORD = /(?<![\p{L}\p{M}])([\p{L}\p{M}]+)[-\u2010](\n+) *([\p{L}\p{M}]+)(\S*)( +|\n|$)/gu;

/** The text as a person would type it: `ﬁ` as `fi`, `¨ı` as `ï`, and no control characters. */
export function plainLetters(text: string): string {
  return text
    .toWellFormed()
    .replace(PRESENTATION_FORMS, (form) =>
      RADICALS.includes(form) ? RADICALS.charAt(RADICALS.indexOf(form) + 1) : form.normalize("NFKC"),
    )
    .replace(/(?<=[a-zA-Z])\p{Cc}|\p{Cc}(?=[a-z])/gu, texLigature)
    .replace(ACCENTED, (pair, accent: string, letter: string) => {
      const composed = `${letter === "ı" ? "i" : letter}${ACCENTS[accent]}`.normalize("NFC");
      return composed.length === 1 ? composed : pair;
    })
    .replace(/\u00ad$/, "-")
    .replace(/[\p{Cc}\u00ad\u200b\ufeff\ufffe\uffff]/gu, "")
    .normalize("NFC");
}

function texLigature(control: string): string {
  const code = control.charCodeAt(0);
  return TEX_LIGATURE_STARTS.map((start) => TEX_LIGATURES[code - start]).find(Boolean) ?? "";
}

/**
 * Mends the words that a hyphen splits over two lines, by moving the second half up. The rest of the book decides whether
 * the hyphen is part of the word: `well-known` keeps it and `inter-national` does not.
 */
export function mendHyphens(pages: string[]): string[] {
  const uses = new Map<string, number>();
  const count = (word: string): void => void uses.set(word, (uses.get(word) ?? 0) + 1);
  for (const page of pages) {
    for (const word of page.replace(BROKEN_WORD, " ").toLowerCase().match(WORD) ?? []) {
      const parts = word.split("-");
      for (const [index, part] of parts.entries()) {
        count(part);
        if (index > 0) count(`${parts[index - 1]}-${part}`);
      }
    }
  }
  const usesOf = (word: string): number => uses.get(word.toLowerCase()) ?? 0;
  const keepsHyphen = (head: string, tail: string): boolean => {
    const joined = usesOf(head + tail);
    const hyphenated = usesOf(`${head}-${tail}`);
    if (joined || hyphenated) return hyphenated > joined;
    const changesCase = /\p{Ll}$/u.test(head) ? /^\p{Lu}/u.test(tail) : head.length > 1 && /^\p{Ll}/u.test(tail);
    return changesCase || head.length === 1 || [head, tail].every((half) => half.length > 3 && usesOf(half) > 0);
  };
  return pages.map((page) =>
    page.replace(BROKEN_WORD, (whole, head: string, gap: string, tail: string, rest: string, after: string) => {
      // Across a gap, only a lower-case tail is the rest of the word: it is then at the top of the next column.
      if (gap.length > 1 && !/^\p{Ll}/u.test(tail)) return whole;
      return `${head}${keepsHyphen(head, tail) ? "-" : ""}${tail}${rest}${after && "\n"}`;
    }),
  );
}
