/** Scripts that put no space between words, and Korean, which glues particles to them. */
const UNSPACED = "\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}";
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, "gu");
/** Accents, the optional vowel marks of Hebrew and Arabic, soft hyphens and variation selectors. */
const MARKS = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u0652]|\u00ad|[\ufe00-\ufe0f]/g;
const PLAIN_LETTERS: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const EMOJI = /(?![©®™])\p{Extended_Pictographic}/u;
const NOT_ASCII = /[^\0-\x7f]/;
const NOT_ASCII_RUN = /[^\0-\x7f]+/g;
const NOTE_DESTINATION = /\]\(<?(?:[^\s:()#]{1,300}\.md)?(?:#[^\s()]{0,300})?>?\)/gi;
const CASE_BOUNDARY = /(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g;
const MAY_BE_CAMEL_CASE = /[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}/;
const CAMEL_CASE = /\b[A-Za-z0-9]{0,60}(?:[a-z0-9][A-Z][a-z]|[a-z][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z0-9]{0,60}\b/g;

/**
 * The words of a text as the engine sees them: lower case, without accents or punctuation, not stemmed.
 * `getUserById` gives itself and its four parts. A script without spaces gives each character and each pair.
 * An emoji is a word.
 */
export function words(text: string): string[] {
  return fold(text).match(/[a-z0-9\u0080-\uffff]+/g) ?? [];
}

/** The text rewritten so that its words are exactly its runs of `a-z`, `0-9` and characters beyond ASCII. */
export function fold(text: string): string {
  const shown = withoutNoteLinks(text);
  const ascii = !NOT_ASCII.test(shown);
  let folded = ascii ? shown : shown.replaceAll("’", "'").replace(NOT_ASCII_RUN, plainLetters);
  if (MAY_BE_CAMEL_CASE.test(folded)) {
    folded = folded.replaceAll("_", " ").replace(CAMEL_CASE, (name) => `${name} ${name.replace(CASE_BOUNDARY, " ")}`);
  }
  folded = folded.toLowerCase();
  if (folded.includes("'")) folded = folded.replace(/(?<=\w)'(?:s|(t))\b/g, "$1");
  if (folded.includes("++")) folded = folded.replace(/\b([cg])\+\+/g, "$1pp ");
  if (folded.includes("#")) folded = folded.replace(/\b([cf])#(?!\w)/g, "$1sharp");
  return ascii ? folded : folded.replace(/[ßæœøłđıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

/** A name such as `get_userProfile` as the words that it stands for. Text with a space in it stays as it is. */
export function spelledOut(name: string): string {
  return /\s/.test(name) ? name : name.replace(/[_-]+/g, " ").replace(CASE_BOUNDARY, " ");
}

/** Removes the destinations of links to other notes, so that a search for a note does not match all that link to it. */
export function withoutNoteLinks(text: string): string {
  return text.includes("](") ? text.replace(NOTE_DESTINATION, "]") : text;
}

function plainLetters(run: string): string {
  return run
    .replace(/[^\p{L}\p{N}\p{M}\u00ad]/gu, (sign) => (EMOJI.test(sign) ? ` ${sign} ` : " "))
    .normalize("NFKD")
    .replace(MARKS, "")
    .replaceAll("·", " ")
    .normalize("NFC")
    .replace(UNSPACED_RUN, charactersAndPairs);
}

function charactersAndPairs(run: string): string {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, at) => `${characters[at]}${character}`);
  return ` ${characters.join(" ")} ${pairs.join(" ")} `;
}
