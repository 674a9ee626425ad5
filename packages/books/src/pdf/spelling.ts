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
const BROKEN_WORD = /(?<![\p{L}\p{M}])([\p{L}\p{M}]+)([-\u2010])(\n+) *([\p{L}\p{M}]+)(\S*)( +|\n|$)/gu;
/** A flag whose line ends between its two hyphens. */
const BROKEN_FLAG = /(?<!\S)-\n *(-\p{L}\S*)( +|\n|$)/gu;
/** The start of a flag or a web address, which no typesetter hyphenates. */
const FLAG_OR_ADDRESS = /^[([“‘"'`]*--?\p{L}|:\/\/|\bwww\./u;
/** A sign that a word is a path, a name in code or a compound. */
const COMPOUND = /[\p{L}\p{N}][-/\\_=@.][\p{L}\p{N}]|^[/~.]+\p{L}/u;
/** Stands after a drop cap until the whole book is read, and it can be told whether the letter is a word of its own. */
export const AFTER_DROP_CAP = "\u2060";
const DROP_CAP = new RegExp(`(\\p{L}?)${AFTER_DROP_CAP}(\\p{L}*)`, "gu");
/** How an English word can start. */
const ONSET = /^(?:[^aeiou]|[bcfgp][lr]|[dtw]r|[cstw]h|s[cklmnptw]r?)[aeiouy]./i;

/** How often a book uses a word, or two words with a hyphen between them. */
type Uses = (word: string) => number;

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

/** Makes whole the words that a line's end or a drop cap splits. The rest of the book decides how each is spelt. */
export function mendWords(pages: string[]): string[] {
  const usesOf = countUses(pages);
  return pages.map((page) => mendHyphens(mendDropCaps(page, usesOf), usesOf));
}

function countUses(pages: string[]): Uses {
  const uses = new Map<string, number>();
  const count = (word: string): void => void uses.set(word, (uses.get(word) ?? 0) + 1);
  for (const page of pages) {
    const unbroken = page.includes(AFTER_DROP_CAP) ? page.replace(DROP_CAP, " ") : page;
    for (const word of unbroken.replace(BROKEN_WORD, " ").toLowerCase().match(WORD) ?? []) {
      const parts = word.split("-");
      for (const [index, part] of parts.entries()) {
        count(part);
        if (index > 0) count(`${parts[index - 1]}-${part}`);
      }
    }
  }
  return (word) => uses.get(word.toLowerCase()) ?? 0;
}

/** A page shows no space after a drop cap, so `A keeper` looks like `Along`. */
function mendDropCaps(page: string, usesOf: Uses): string {
  if (!page.includes(AFTER_DROP_CAP)) return page;
  return page.replace(DROP_CAP, (_, cap: string, rest: string) => {
    const isWord = /[AI]/.test(cap) && !usesOf(cap + rest) && rest.length > 1 && (usesOf(rest) > 0 || ONSET.test(rest));
    return isWord ? `${cap} ${rest}` : cap + rest;
  });
}

/** Moves the second half of each word up. `well-known` and `--dry-run` keep the hyphen, and `inter-national` does not. */
function mendHyphens(page: string, usesOf: Uses): string {
  const text = page.replace(BROKEN_FLAG, (_, flag: string, after: string) => `-${flag}${after && "\n"}`);
  return text.replace(
    BROKEN_WORD,
    (whole: string, ...found: [string, string, string, string, string, string, number]) => {
      const [head, hyphen, gap, tail, rest, after, at] = found;
      // Across a gap, only a lower-case tail is the rest of the word: it is then at the top of the next column.
      if (gap.length > 1 && !/^\p{Ll}/u.test(tail)) return whole;
      const lead = text
        .slice(Math.max(at - 300, 0), at)
        .split(/\s/)
        .at(-1);
      // Flags and addresses are typed with the keyboard's hyphen. Any other was put there by the typesetter.
      const start = hyphen === "-" ? lead + head : "";
      const inCompound = hyphen === "-" && COMPOUND.test(start + tail + rest);
      const kept = FLAG_OR_ADDRESS.test(start) || keepsHyphen(head, tail, inCompound, usesOf);
      return `${head}${kept ? "-" : ""}${tail}${rest}${after && "\n"}`;
    },
  );
}

function keepsHyphen(head: string, tail: string, inCompound: boolean, usesOf: Uses): boolean {
  const joined = usesOf(head + tail);
  const hyphenated = usesOf(`${head}-${tail}`);
  if (joined || hyphenated) return hyphenated > joined;
  const changesCase = /\p{Ll}$/u.test(head) ? /^\p{Lu}/u.test(tail) : head.length > 1 && /^\p{Ll}/u.test(tail);
  const bothAreWords = [head, tail].every((half) => half.length > 3 && usesOf(half) > 0);
  return inCompound || changesCase || head.length === 1 || bothAreWords;
}
