// The judgement of names: what sort of secret, if any, does `DB_PASSWORD`, `apiKey` or "signing key" announce?

/**
 * `password`: a person may have chosen it, so it may look like a word. `secret`: the same, but the word has other
 * meanings too. `token`: a machine made it. `key`: it is as likely to be an identifier.
 */
export type SecretKind = "password" | "secret" | "token" | "key";

/** Every name of a secret holds one of these. */
export const NAME_HINT = /pass|pw|psk|secret|token|key|auth|cred|salt|pepper|cookie/gi;

const PASSWORD =
  /(?:passw(?:or)?d|passphrase|passcode|passwort)$|^(?:pass|psk|(?:bind|root|admin|db|user)?pwd?|(?:require|store|key|ssh|db|admin|root|smtp)pass|masterauth)$/;
const TOKEN =
  /token$|^(?:(?:api|access|secret|private|auth|app|license)key|auth|credentials?|creds|salt|pepper|cookie)$/;
/** The words that make a key a secret one. */
const SECRET_KEY =
  /^(?:api|access|secret|private|signing|encryption|licen[sc]e|master|account|app|application|auth|client|shared|subscription|service|admin|recovery|deploy)$/;
/** The words that make a key a password, as in "Wi-Fi key". */
const NETWORK_KEY = /^(?:(?:wi)?fi|wlan|wpa2?|wep)$/;
/** The words that make a key or a token a public one, or one that a model must pass back to a tool. */
const NOT_SECRET =
  /^(?:public|pub|publishable|site|cache|idempotency|sort|partition|primary|foreign|object|s3|row|dedupe?|routing|host|gpg|design|page|next|continuation|cursor|sync|confirm|progress|cancel|cancellation|existing|pull)$/;
/** The words that make a name say something about a secret, as in `SSH_KEY_PATH`. */
const ABOUT_A_SECRET =
  /^(?:path|file|dir|url|uri|endpoint|id|ids|name|ref|arn|version|type|alg|algorithm|encryption|hashing|hasher|encoder|scheme|cipher|backend|strategy|length|len|size|ttl|expiry|expires|header|prefix|field|label|domain|host|user|username|email|hash|sha|sha256|digest|fingerprint|policy|regex|pattern|format|mode|method|provider|count|env|var|command|cmd)$/;

/** What a name announces when more words follow, as in `DB_PASSWORD_STAGING` and `SECRET_MANAGER_PROJECT`. */
const LESS_SURE = { password: "secret", secret: "key", token: "key", key: "key" } as const;

/** `wordBefore` is what precedes the name in prose: "API" in "API key". */
export function kindOfName(name: string, wordBefore: string): SecretKind | undefined {
  const words = wordsOf(name);
  const at = words.findLastIndex((word) => kindOfWord(word));
  const word = words[at];
  const rest = words.slice(at + 1);
  if (!word || word === "nopasswd" || rest.some((later) => ABOUT_A_SECRET.test(later))) return undefined;
  const kind = kindOfWord(word);
  const qualifier = words[at - 1] ?? wordBefore.toLowerCase();
  if (kind !== "password" && NOT_SECRET.test(qualifier)) return undefined;
  if (kind === "key" && NETWORK_KEY.test(qualifier)) return "password";
  if (kind === "key") return qualifier === "secret" ? "secret" : SECRET_KEY.test(qualifier) ? "token" : "key";
  // By itself, "pass" is a verb and a test's result.
  if (name === "PASS") return "key";
  if (name.toLowerCase() === "pass") return "secret";
  return rest.length > 0 ? LESS_SURE[kind ?? "key"] : kind;
}

function kindOfWord(word: string): SecretKind | undefined {
  if (PASSWORD.test(word)) return "password";
  if (word.endsWith("secret")) return "secret";
  if (TOKEN.test(word)) return "token";
  return word === "key" ? "key" : undefined;
}

function wordsOf(name: string): string[] {
  const spaced = name.replace(/([a-z\d])([A-Z])/g, "$1 $2");
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}
