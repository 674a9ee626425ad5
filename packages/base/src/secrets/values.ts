// The judgement of values: could this be somebody's secret, or is it a word, a name, code or an example?

/** `$API_KEY`, `<your key>`, `{{ vault }}`, `op://…`, a path, a mask. A password may start with `$` or `(` too. */
const REFERENCE =
  /^(?:[<{[…]|\$(?:[{(]|[A-Z_][A-Z\d_]*\b|[a-z_][a-z_]*(?:\d?$|[:.[/-]))|%[\w(]+[%)]|%s$|#\{|\([a-z ]+\)?$|~?\.{0,2}\/[a-z_.-]+(?:\/|$)|[A-Z]:\\|![a-z]+$|(?:env|vault|file|arn|secret):|[a-z][a-z\d+]{1,15}:\/\/)|\$\{|\{\{|\[(?:REDACTED|MASKED)/;
const EXAMPLE =
  /x{4}|\*{3}|•|\.{3}|…|0{8}|(?:^|[^a-z])(?:your|example|sample|dummy|fake|placeholder|redacted|replace|insert|todo|here$)|change[-_ ]?(?:me|this|it)|abcdefg|12345678|^(?:abc|xyz|foo|test|my[-_]?(?:secret|token|pass\w*))[-_]?(?:123\d*)?$/i;
/** What manuals write in place of a password, and what settings and types say about one. */
const STOCK_WORD =
  /^(?:true|false|null|nil|none|unset|undefined|empty|yes|off|required|optional|string|str|text|boolean|pass|pwd|user|root|admin|guest|postgres|mysql|redis|bar|baz|value|include|omit|same-origin)$/i;
/** Terms that mix letters and digits, as passwords do. */
const TECHNICAL_TERM =
  /^(?:base\d\d|sha-?\d+|md5|aes-?\d+|rsa-?\d+|(?:ed|x|curve)25519|[ehpr]s\d{3}|utf-?\d+|argon2|pbkdf2|scram-|(?:bip|rfc|iso|fips|nist)-?\d|oauth\d|x509|pkcs\d+|(?:big)?(?:u?int|float)\d+|1password|\d+[- ]?(?:char|bit|byte|digit|day)|v?\d+\.\d+)/i;
/** `config.password`, `getToken(`, `Optional[str]`, `Secret<Key>`. */
const CODE =
  /^[!&*@]?[A-Za-z_$][A-Za-z_$]*\d{0,2}(?:(?:\??\.|::|->)[A-Za-z_$]+\d{0,2})*(?:\(|\[|<[A-Za-z])|^[A-Za-z_$]+(?:(?:\??\.|::|->)[A-Za-z_$]+)+!?$|^[a-z_.]+\.[A-Z][A-Z\d]*_[A-Z\d_]+$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** A licence or recovery key: `7KQ2M-…`, in four groups or more. */
const GROUPED = /^(?=.*\d)[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,}$/;
const COMMIT = /^[\da-f]{40}$/;

/** Whether the value only stands for a secret. */
export function isPlaceholder(value: string): boolean {
  return REFERENCE.test(value) || EXAMPLE.test(value) || STOCK_WORD.test(value) || namesASecret(value);
}

/** `my-api-key`, `DB_PASSWORD`, `userPassword`, "Enter a password". */
function namesASecret(value: string): boolean {
  if (!/^[A-Za-z][A-Za-z_ .:-]*(?:123)?$|^[A-Z]+\d?(?:_[A-Z]+\d?)+$/.test(value)) return false;
  const isOneCase = value === value.toLowerCase() || value === value.toUpperCase();
  return (isOneCase ? /pass|secret|token|(?:\b|_|api)key/i : /passw(?:or)?d|passphrase/i).test(value);
}

/** Whether a machine made the value: some stretch of it changes between letters, capitals and digits as no word does. */
export function looksRandom(value: string): boolean {
  if (UUID.test(value) || GROUPED.test(value)) return true;
  if (/\s/.test(value) || isCode(value)) return false;
  return (value.match(/[A-Za-z\d]{8,}/g) ?? []).some((stretch) => {
    const pieces = stretch.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
    const numbers = pieces.filter((piece) => /\d/.test(piece)).length;
    const meanLength = stretch.length / pieces.length;
    const meanOfWords = stretch.length >= 16 ? 3.3 : 2.8;
    return pieces.length >= 4 && meanLength < (numbers >= 2 ? 5.5 : meanOfWords);
  });
}

/** Whether the value is an expression of a program. */
export function isCode(value: string): boolean {
  return CODE.test(value);
}

/** Whether the value identifies something in public, as a commit hash or a UUID does. */
export function isIdentifier(value: string): boolean {
  return COMMIT.test(value) || UUID.test(value);
}

/** Whether a value in prose or code reads as a password that a person chose, and not as the next word. */
export function looksChosen(value: string): boolean {
  if (!/^\S{6,}$/.test(value) || TECHNICAL_TERM.test(value) || isCode(value) || isSlug(value)) return false;
  if (/^\d+$/.test(value)) return true;
  const hasDigitOrSign = /\d|[!@#$%^&*+]./.test(value) || /[a-z][A-Z].*!$/.test(value);
  return /\p{L}/u.test(value) && (hasDigitOrSign || /^(?:[A-Z][a-z]+){3,}$/.test(value));
}

/** `db-creds-v2`, or an email address. */
function isSlug(value: string): boolean {
  return /^[a-z]+(?:[-_./][a-z]+)*[-_./]v?\d{1,2}$|^[\w.+-]+@[a-z-]+(?:\.[a-z]{2,})+$/.test(value);
}
