/** Scripts that put no space between words, and Korean, which glues particles to them. */
const UNSPACED = "\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}";
const UNSPACED_RUN = new RegExp(`(?:(?=[\\p{L}\\p{M}])[${UNSPACED}])+`, "gu");
/** Accents, the optional vowel marks of Hebrew and Arabic, soft hyphens and variation selectors. */
const MARKS = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u0652]|\u00ad|[\ufe00-\ufe0f]/g;
const PLAIN_LETTERS: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const NOT_ASCII = /[^\0-\x7f]/;
const WORD = /[\p{L}\p{N}\p{M}]+(?:(?:\+\+|#)(?![\p{L}\p{N}]))?/gu;
const ASCII_WORD = /[a-z0-9]+(?:(?:\+\+|#)(?![a-z0-9]))?/g;
const CAMEL_CASE = /\b[A-Za-z0-9]{0,60}(?:[a-z0-9][A-Z][a-z]|[a-z][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z0-9]{0,60}\b/g;
const HUMP = /(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g;

/**
 * The words of a text as the engine sees them: lower case, without accents or punctuation, not stemmed.
 * `getUserById` gives itself and its four parts. A script without spaces gives each character and each pair.
 */
export function words(text: string): string[] {
  const ascii = !NOT_ASCII.test(text);
  const lower = (ascii ? text : text.normalize("NFKD").replace(MARKS, "").normalize("NFC"))
    .replaceAll("_", " ")
    .replace(CAMEL_CASE, (name) => `${name} ${name.replace(HUMP, " ")}`)
    .toLowerCase()
    .replace(/['’](?:s|(t))\b/g, "$1");
  if (ascii) return lower.match(ASCII_WORD) ?? [];
  const plain = lower.replace(/[ßæœøłđıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
  return plain.replace(UNSPACED_RUN, charactersAndPairs).match(WORD) ?? [];
}

function charactersAndPairs(run: string): string {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, at) => `${characters[at]}${character}`);
  return ` ${characters.join(" ")} ${pairs.join(" ")} `;
}

const FUNCTION_WORDS = new Set(
  `a about am an and any are as at be been being but by can could d did do does for from had has have he her him his how
  i if in into is it its ll m me my of on or our please re she should so some than that the their them then there these
  they this those to us ve was we were what when where which who whom why will with would you your`.split(/\s+/),
);

/** The distinct words of a query. English function words count only when it has no others. */
export function queryWords(text: string): string[] {
  const all = [...new Set(words(text))];
  const telling = all.filter((word) => !FUNCTION_WORDS.has(word));
  return telling.length > 0 ? telling : all;
}
