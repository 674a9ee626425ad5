/** What stands in for a secret. */
export const REDACTED = "[REDACTED]";

export interface Redaction {
  text: string;
  /** What was taken out, one word or phrase for each kind. */
  found: string[];
}

interface Rule {
  kind: string;
  /** The group `secret` is what goes; the rest of the match stays. */
  pattern: RegExp;
  /** Whether a candidate really is a secret. */
  accept?: (value: string) => boolean;
}

const PASSWORD = "(?:passw(?:or)?d|passphrase)";
const SECRET = `(?:(?:api|access|secret|private|signing|encryption|license|master)[ _-]?key|secret|token|${PASSWORD})`;
/** What stands between a name and its value, in a shell, YAML, JSON or bold Markdown. */
const IS = `["'*]{0,2}[ \\t]*[:=]\\*{0,2}[ \\t]*`;
/** A quoted value is taken whole. A bare one ends at a space, at the next part of a query, or at closing punctuation. */
const VALUE = `(?:(?<quote>["'\`])(?<secret>[^\\r\\n]{4,4000}?)\\k<quote>|(?<bare>(?:(?!&\\w+=)[^\\s"'\`]){3,4000}(?<![.,;)])))`;
const NOT_A_PORT = "(?!\\d{1,5}[/?#])";
const DOTTED_HOST = "[\\w.-]{1,250}\\.[A-Za-z]{2}|\\d{1,3}(?:\\.\\d{1,3}){3}|localhost";
const VENDOR_TOKENS = [
  "(?:sk|rk)[-_](?=[\\w-]{0,200}\\d)[\\w-]{20,}",
  "gh[pousr]_[A-Za-z0-9]{20,}",
  "github_pat_\\w{20,}",
  "glpat-[\\w-]{20,}",
  "xox[abeprs]-[\\w-]{10,}",
  "(?:AKIA|ASIA)[A-Z0-9]{16}\\b",
  "AIza[\\w-]{35}",
  "(?:npm|hf|whsec|gsk)_[A-Za-z0-9]{30,}",
  "pypi-[\\w-]{50,}",
  "eyJ[\\w-]{8,}\\.eyJ[\\w-]{8,}\\.[\\w-]{8,}",
];

/** A reference to a secret, or an example of one, is worth keeping. */
const isValue = (value: string): boolean =>
  !/^(?:[$<{[(%~*]|\.{1,3}\/|\.\.\.|…|\/\w+\/|x{3,}|your[-_]|env:|op:\/\/|process\.env|os\.environ|(?:true|false|null|none|unset)$)/i.test(
    value,
  );
/** A count or a plain name, as in `MAX_TOKEN=4096` or `secret: db-creds-v2`. */
const isName = (value: string): boolean => /^(?:\d{1,7}|[a-z]+(?:[-_./][a-z]+)*[-_./]v?\d{0,2})$/.test(value);
/** After a word that prose and code use too, only what looks made by a machine or for one counts. */
const looksRandom = (value: string, length = 7): boolean =>
  isValue(value) && value.length >= length && /\d/.test(value) && /[a-z]/i.test(value) && !/\(|^https?:/.test(value);
const isPassword = (value: string): boolean =>
  looksRandom(value) || (isValue(value) && /^\w*[a-z][A-Z]\w{4,}$/.test(value));

const RULES: Rule[] = [
  {
    kind: "private key",
    pattern:
      /(?<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){0,20000}-----END [A-Z ]{0,50}-----|(?:\s+[A-Za-z0-9+/=]{16,})+))/dg,
  },
  // A password may hold `@` and `/`, so a host with a dot is the surest sign of its end.
  inUrl(`[^\\s/:@]{0,200}:${NOT_A_PORT}(?<secret>[^\\s/]{1,300}|[^\\s"',?=&]{1,300}?)@(?=${DOTTED_HOST})`),
  inUrl(`[^\\s/:@]{0,200}:${NOT_A_PORT}(?<secret>[^\\s/]{1,300}|[^\\s@]{1,300})@(?=[\\w[])`),
  // The user's name is an email address.
  inUrl(`[^\\s/:@]{1,200}@[^\\s/:@]{1,200}:${NOT_A_PORT}(?<secret>[^\\s/]{1,300})@(?=[\\w[])`),
  {
    kind: "key or password",
    pattern:
      /\bcurl\b(?:(?!&&)[^\r\n|;]){0,500}? (?:-u ?|--user[ =])["']?[^\s:]{1,200}:(?<secret>[^\s"'`]{4,300}(?<![.,;)]))/dg,
    accept: (value) => isValue(value) && !/^(?:pass(?:word)?|token)$/i.test(value),
  },
  assigned("\\b(?:mysql|mariadb)[^\\r\\n]{0,300}? -p", "", isPassword),
  { kind: "token", pattern: new RegExp(`(?<![\\w-])(?<secret>${VENDOR_TOKENS.join("|")})`, "dg") },
  { kind: "token", pattern: /hooks\.slack\.com\/services\/(?<secret>[\w/]{20,})/dg },
  { kind: "token", pattern: /\bBearer[ \t]+(?<secret>[\w.~+/=-]{12,})/dgi, accept: (value) => looksRandom(value) },
  { kind: "token", pattern: /\bAuthorization["']?:[ \t]*["']?(?:Basic|Token)[ \t]+(?<secret>[\w+/=-]{8,})/dgi },
  assigned(
    `\\b[A-Z0-9_]{0,60}(?:${SECRET.toUpperCase()}|_PASS|_PWD)=`,
    "",
    (value) => isValue(value) && !isName(value),
  ),
  assigned(
    `\\b[A-Z0-9_]{0,60}${PASSWORD.toUpperCase()}${IS}`,
    "",
    (value) => isValue(value) && !/^[a-z]+$/.test(value),
  ),
  assigned(
    `\\b[A-Z0-9_]{0,60}(?:KEY|SECRET|TOKEN|AUTH)[A-Z0-9_]{0,30}${IS}`,
    "",
    (value) => looksRandom(value, 16) && !isName(value),
  ),
  assigned(`${PASSWORD}(?:${IS}|[ \\t]+is[ \\t]+)`, "i", isPassword),
  assigned(
    `(?:(?<!confirm_)${SECRET}${IS}|--[\\w-]{0,30}${SECRET}[ \\t]+|api key is[ \\t]+)`,
    "i",
    (value) => looksRandom(value) && !isName(value),
  ),
];

function inUrl(credentials: string): Rule {
  return { kind: "password in a URL", pattern: new RegExp(`://${credentials}`, "dg"), accept: isValue };
}

function assigned(name: string, flags: string, accept: (value: string) => boolean): Rule {
  return { kind: "key or password", pattern: new RegExp(name + VALUE, `dg${flags}`), accept };
}

/** Replaces keys, tokens and passwords. Commit hashes, UUIDs and references such as `$API_KEY` stay. */
export function redact(input: string, replacement = (_secret: string) => REDACTED): Redaction {
  const found = new Set<string>();
  let text = input;
  for (const { kind, pattern, accept } of RULES) {
    let result = "";
    let copied = 0;
    for (const match of text.matchAll(pattern)) {
      const [start, end] = match.indices?.groups?.secret ?? match.indices?.groups?.bare ?? [0, 0];
      if (accept && !accept(text.slice(start, end))) continue;
      found.add(kind);
      result += text.slice(copied, start) + replacement(text.slice(start, end));
      copied = end;
    }
    text = result + text.slice(copied);
  }
  return { text, found: [...found] };
}

/** The text with each secret replaced by what `replacement` gives for it. */
export function replaceSecrets(text: string, replacement: (secret: string) => string): string {
  return redact(text, replacement).text;
}
