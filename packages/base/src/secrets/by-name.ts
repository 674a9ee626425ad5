import { kindOfName, NAME_HINT, type SecretKind } from "./names.ts";
import type { Span } from "./types.ts";
import { isCode, isIdentifier, isPlaceholder, looksChosen, looksRandom } from "./values.ts";

const MAX_NAME_CHARS = 80;
const NAME_CHARACTER = /[\w.-]/;

/** What may stand between a name and its value. The first that leads to a secret counts. */
const LINKS = {
  /** A shell, YAML, JSON, bold Markdown, or a declaration with a type. */
  assignment: /\\?["'`*\])]{0,3}[ \t]{0,40}(?::[ \t]?&?[A-Za-z]{3,12}[ \t]?=|:=|=>|[:=：])\*{0,2}[ \t]{0,40}/y,
  /** "… for staging is …", "… was changed to …" */
  sentence:
    /[`*]{0,2}(?: (?:for|of|on|to|in|at|from)(?: [^\s:=]{1,40}){1,6}?| \([^()\r\n]{1,60}\))?(?::| =| →| ->| [-–—]|(?:[;,.] [Ii]t)? (?:is|was|are|(?:changed |set |reset )?to)(?: (?:now|still|set to|changed to|reset to))?:?)\s{1,4}\*{0,2}/y,
  /** An XML element or attribute, a table's cell, a call's next argument, a Kubernetes variable. */
  markup: />|["'] value=|[`*]{0,2} {0,40}\| {0,40}|["'], ?(?=["'])|\((?=["'])|["']?\r?\n[ \t]{0,40}value: /y,
  /** A flag, SQL, `.netrc`. */
  space: /[ \t]{1,40}/y,
};
type Link = keyof typeof LINKS;

const QUOTED =
  /\\"([^\r\n"\\]{4,4000})\\"|"((?:[^\r\n"\\]|\\.){4,4000})"|'([^\r\n']{4,4000})'|`([^\r\n`]{4,4000})`|[“‘]([^\r\n”’]{4,4000})[”’]/y;
const BARE = /[^\s"'`]{4,8000}/y;
/** Enough of a bare value to judge it by, which keeps a long run of text without spaces cheap. */
const START_OF_BARE = /[^\s"'`]{4,100}/y;
/** Where a bare value ends early: at the next part of a query, connection string or markup, or at an escape in JSON. */
const END_OF_BARE = /&\w+=|[;,][\w ]+(?:=|$)|<\/|<br|\\[nrt]|\*\*$/;

/** What follows `secret:` in an AWS resource name is the secret's name. */
const IN_AN_ARN = /\barn:[\w:-]+:$/;

/** A setting that is about a password, or what a form says about one. */
const NUMBER_OR_MESSAGE = /^\d{1,4}$|^[A-Z][a-z]+ [a-z]|[(:] |\.$/;

/** The secrets that a name announces: `DB_PASSWORD=…`, `"apiKey": "…"`, "the password for staging is …". */
export function findByName(text: string): Span[] {
  const found: Span[] = [];
  const hints = new RegExp(NAME_HINT);
  for (let hint = hints.exec(text); hint; hint = hints.exec(text)) {
    const { start, end } = nameAround(text, hint.index);
    const span = secretAfter(text, start, end);
    if (span) found.push(span);
    hints.lastIndex = span?.end ?? end;
  }
  return found;
}

function nameAround(text: string, at: number): { start: number; end: number } {
  let start = at;
  let end = at;
  while (at - start < MAX_NAME_CHARS && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
  while (end - at < MAX_NAME_CHARS && NAME_CHARACTER.test(text.charAt(end))) end++;
  return { start, end };
}

function secretAfter(text: string, nameStart: number, nameEnd: number): Span | undefined {
  const name = text.slice(nameStart, nameEnd);
  const wordBefore = /([A-Za-z]+) $/.exec(text.slice(Math.max(0, nameStart - 16), nameStart))?.[1] ?? "";
  const kind = name.endsWith(".") ? undefined : kindOfName(name, wordBefore);
  if (!kind || IN_AN_ARN.test(text.slice(Math.max(0, nameStart - MAX_NAME_CHARS), nameStart))) return undefined;
  for (const link of Object.keys(LINKS) as Link[]) {
    const between = matchAt(LINKS[link], text, nameEnd)?.[0];
    const value = between && valueAt(text, nameEnd + between.length, START_OF_BARE);
    if (!value || isPlaceholder(value.text)) continue;
    // Where a setting or a string is given its value, even an ordinary word is that value.
    const takesValue =
      link === "assignment" || between.endsWith(" value=") || name === "PASSWORD" || name.startsWith("--");
    const isString = value.quoted && (takesValue || isPhrase(link, value.text));
    const isLiteral = isString || (between === "=" && !isCode(value.text));
    const isMention = link === "space" && !name.startsWith("--") && !value.quoted;
    // After `passwd` or `.htpasswd` comes a user's name.
    if (isMention && /^\.?(?:ht|smb)?passwd$/.test(name)) continue;
    const meant = kind === "secret" && link === "sentence" ? "token" : kind;
    const isSecret = isMention ? followsMention(meant, value.text) : fitsKind(meant, value.text, isLiteral);
    if (!isSecret) continue;
    const whole = valueAt(text, nameEnd + between.length, BARE) ?? value;
    return { start: whole.start, end: whole.start + whole.text.length, name };
  }
  return undefined;
}

/** Quotation marks in a sentence may only set a word apart, but several words in them are a passphrase. */
function isPhrase(link: Link, quoted: string): boolean {
  return link === "sentence" && /^\p{L}+(?:[ -]\p{L}+){2,}$/u.test(quoted);
}

function fitsKind(kind: SecretKind, value: string, isLiteral: boolean): boolean {
  switch (kind) {
    case "password":
      return looksChosen(value) || looksRandom(value) || (isLiteral && !NUMBER_OR_MESSAGE.test(value));
    case "secret":
      return looksRandom(value) || (looksChosen(value) && !/^\d+$/.test(value));
    case "token":
      return looksRandom(value) || (isLiteral && value.length >= 12 && looksChosen(value) && !value.includes("/"));
    case "key":
      return value.length >= 20 && looksRandom(value) && !isIdentifier(value) && !/\.[a-z]{2,4}$|:/.test(value);
  }
}

/** Only a space parts the value from the name, as it parts any two words, so the value must speak for itself. */
function followsMention(kind: SecretKind, value: string): boolean {
  if (kind === "password") {
    const isOneWord = /^[A-Za-z][^/]*$/.test(value) || (/^\w+$/.test(value) && looksRandom(value));
    return isOneWord && looksChosen(value) && /\d/.test(value);
  }
  return /^[\w+/=.-]{20,}$/.test(value) && fitsKind("key", value, false);
}

/** A quoted value is taken whole. A bare one ends at a space, and leaves the punctuation of its sentence behind. */
function valueAt(text: string, at: number, bare: RegExp): { text: string; start: number; quoted: boolean } | undefined {
  const quoted = matchAt(QUOTED, text, at);
  const inner = quoted?.slice(1).find(Boolean);
  if (inner) return { text: inner, start: at + (text[at] === "\\" ? 2 : 1), quoted: true };
  const [word = ""] = matchAt(bare, text, at)?.[0].split(END_OF_BARE, 1) ?? [];
  let length = word.length;
  while (length > 0 && ".,;:)}]\\|".includes(word.charAt(length - 1))) length--;
  return length >= 4 ? { text: word.slice(0, length), start: at, quoted: false } : undefined;
}

function matchAt(sticky: RegExp, text: string, at: number): RegExpExecArray | null {
  sticky.lastIndex = at;
  return sticky.exec(text);
}
