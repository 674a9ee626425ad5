import { UserError } from "@librarian/base/errors";
import { oneLine } from "@librarian/base/text";
import { INBOX } from "../paths.ts";

const MARK = "(forgotten)";
const MIN_CHARS = 4;
const MAX_CHARS = 2000;
/** The start of the text counts as the text from this length on, where a title or a summary cuts it off. */
const MIN_CUT_CHARS = 12;
/** What may stand between two words: a line break, Markdown's marks, or what a file name has for a space. */
const GAP = "(?:[\\s_*>`-]|%20){1,200}";
/** A letter or digit of a script that puts spaces between words. */
const WORD_CHARACTER = String.raw`[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]`;
/** An inbox note is named after its first words. */
const NOTE_NAME = new RegExp(`${INBOX}/([a-z0-9-]+)-([0-9a-f]{12}\\.md)`, "g");

/** Replaces one piece of text with a mark, in any case, and however it is wrapped, escaped or cut off. */
export class Eraser {
  readonly phrase: string;
  private readonly pattern: RegExp;

  /** Throws for a text that is too short to be safe, or too long. */
  constructor(text: string) {
    // A sentence may go on elsewhere, so its full stop is not part of it.
    this.phrase = oneLine(text)
      .normalize("NFC")
      .replace(/[.。]$/, "");
    const { phrase } = this;
    const length = Buffer.byteLength(phrase);
    if (length < MIN_CHARS || phrase.length > MAX_CHARS || !/[\p{L}\p{N}]/u.test(phrase)) {
      throw new UserError(`Give a text of ${MIN_CHARS} to ${MAX_CHARS} characters. Forget a longer one in parts.`);
    }
    const start = new RegExp(`^${WORD_CHARACTER}`, "u").test(phrase) ? `(?<!${WORD_CHARACTER})` : "";
    const end = new RegExp(`${WORD_CHARACTER}$`, "u").test(phrase) ? `(?!${WORD_CHARACTER})` : "";
    this.pattern = new RegExp(start + [...phrase].map(spellingsOf).join("") + end, "giu");
  }

  erase(text: string): string {
    const renamed = text.replace(NOTE_NAME, (name, slug: string, rest: string) =>
      this.isInSlug(slug) ? `${INBOX}/note-${rest}` : name,
    );
    const parts = renamed.replace(this.pattern, MARK).split("…");
    return parts.map((part, at) => (at < parts.length - 1 ? this.eraseCutOff(part) : part)).join("…");
  }

  isIn(text: string): boolean {
    return this.erase(text) !== text;
  }

  private eraseCutOff(text: string): string {
    const start = this.phrase.toLowerCase();
    for (let length = Math.min(start.length, text.length); length >= MIN_CUT_CHARS; length--) {
      if (start.startsWith(text.slice(-length).toLowerCase())) return text.slice(0, -length) + MARK;
    }
    return text;
  }

  /** Whether a note's name holds the text, or ends with its first two words or more. */
  private isInSlug(slug: string): boolean {
    const plain = this.phrase.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    const phrase = plain.match(/[a-z0-9]+/g)?.join("-") ?? "";
    if (phrase.length < MIN_CHARS) return false;
    const words = slug.split("-");
    const endings = words.slice(0, -1).map((_, at) => words.slice(at).join("-"));
    return `-${slug}-`.includes(`-${phrase}-`) || endings.some((ending) => phrase.startsWith(ending));
  }
}

/** The pattern of one character, composed or not, and as Markdown or YAML may escape it. */
function spellingsOf(character: string): string {
  if (character === " ") return GAP;
  if (/['’]/.test(character)) return "(?:''|['’])";
  const literal = RegExp.escape(character);
  if (/[!-/:-@[-`{-~]/.test(character)) return `\\\\?${literal}`;
  const decomposed = character.normalize("NFD");
  return decomposed === character ? literal : `(?:${literal}|${RegExp.escape(decomposed)})`;
}
