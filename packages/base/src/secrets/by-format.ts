import type { Span } from "./types.ts";
import { isPlaceholder, looksChosen, looksRandom } from "./values.ts";

interface Format {
  name: string;
  /** Text without this cannot hold the format. It saves running the pattern. */
  hint?: RegExp;
  /** Its one group is the secret. */
  pattern: RegExp;
  accept?: (value: string) => boolean;
}

/** Each is a vendor's prefix and the least that follows it. */
const VENDOR_TOKENS = [
  /[sr]k[-_][\w-]{20,}/, // OpenAI, Anthropic, Stripe and their imitators
  /(?:gh[pousr]|github_pat)_\w{20,}/,
  /gl(?:pat|dt|rt|ptt)-[\w.-]{19,}\w/, // GitLab
  /(?:xox[abeprs]|xapp)-[\w-]{10,}/, // Slack
  /A[KS]IA[A-Z\d]{16}\b/, // AWS
  /(?:AIza|GOCSPX-|ya29\.)[\w.-]{24,}[\w-]/, // Google
  /hv[sbr]\.[\w-]{20,}/, // Vault
  /SG\.[\w-]{16,}\.[\w-]{16,}/, // SendGrid
  /(?:xai|pypi|pplx|tvly|nvapi|tskey|xkeysib|sq0atp|sq0csp|PMAK|NRAK)-[\w-]{24,}/,
  /(?:npm|hf|whsec|gsk|r8|ntn|lin_api|shp(?:at|ca|pa|ss)|do[opr]_v1|gl(?:c|sa)|sbp|sb_secret|figd|dckr_pat|sntry[su]|ops|vc[apikr]|nfp|lsv2|pscale)_[\w+=-]{24,}/,
  /(?:dapi|ATATT|AGE-SECRET-KEY-1|dp\.(?:st|pt)\.)[\w=-]{30,}/, // Databricks, Atlassian, age, Doppler
  /\d{8,10}:AA[\w-]{30,}/, // Telegram
  /eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/, // JSON Web Tokens
];

const NOT_A_PORT = "(?!\\d{1,5}[/?#])";
const DOTTED_HOST = "[\\w.-]{1,250}\\.[A-Za-z]{2}|\\d{1,3}(?:\\.\\d{1,3}){3}|localhost";

/** "Password" in other languages, and what leads from there to the value: "… für den Router ist", "是". */
const PASSWORD_ABROAD =
  /passwort|kennwort|contraseña|senha|mot de passe|wachtwoord|hasło|пароль|密码|密碼|パスワード|비밀번호/iu;
const IS_ABROAD = "(?: [^\\s:=]{1,40}){0,5}?(?: (?:ist|lautet|es|é|est|is|to|—):? | ?[:：是は] ?)";
const LAST_WORD = "[\"'`]?([!#-&(-_a-~]{5,80}[\\w!#$%*])";

const FORMATS: Format[] = [
  {
    name: "private key",
    hint: /PRIVATE KEY/,
    pattern:
      /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){0,20000}-----END [A-Z ]{0,50}-----|(?:\s+[A-Za-z\d+/=]{16,})+))/dg,
    accept: (value) => /[A-Za-z\d+/]{16}/.test(value),
  },
  {
    name: "token",
    // The start is not a word's middle, and no dash precedes it, so each run of a token's letters is read once.
    pattern: new RegExp(`(?:^|[^\\w-]|\\\\n)(${VENDOR_TOKENS.map(({ source }) => source).join("|")})`, "dg"),
    accept: (value) => !/x{6}|X{6}|0{8}|EXAMPLE/.test(value) && (/^A[KS]IA/.test(value) || looksRandom(value)),
  },
  // A password may hold `@` and `/`, so a host with a dot is the surest sign of its end.
  inUrl(`[^\\s/:@]{0,200}:${NOT_A_PORT}([^\\s/]{1,300})@(?=${DOTTED_HOST})`),
  inUrl(`[^\\s/:@]{0,200}:${NOT_A_PORT}(?![^\\s/]{1,300}@(?:${DOTTED_HOST}))([^\\s"',?=&]{1,300}?)@(?=${DOTTED_HOST})`),
  inUrl(`[^\\s/:@]{0,200}:${NOT_A_PORT}([^\\s/]{1,300})@(?=[\\w[])`),
  inUrl(`[^\\s/:@]{0,200}:${NOT_A_PORT}([^\\s@]{1,300})@(?=[\\w[])`),
  // The user's name is an email address.
  inUrl(`[^\\s/:@]{1,200}@[^\\s/:@]{1,200}:${NOT_A_PORT}([^\\s/]{1,300})@(?=[\\w[])`),
  { name: "token in a URL", pattern: /:\/\/([\w.-]{16,300})(?::|:x-oauth-basic)?@/dg, accept: isRandom },
  { name: "signature in a URL", pattern: /[?&](?:sig|X-Amz-Signature)=([\w%+/=-]{20,})/dg, accept: isRandom },
  {
    name: "webhook",
    hint: /hooks/,
    pattern: /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{20,})/dg,
    accept: isRandom,
  },
  { name: "password", hint: /@(?:tcp|unix)\(/, pattern: /\w:([^\s:]{1,200})@(?:tcp|unix)\(/dg },
  {
    name: "password",
    hint: /curl/,
    pattern:
      /\bcurl\b(?:(?!&&)[^\r\n|;]){0,500}? (?:-u ?|--user[ =])["']?[^\s:]{1,200}:([^\s"'`]{3,300}[^\s"'`.,;)])/dg,
  },
  afterFlag(/mysql|mariadb/, "-p"),
  afterFlag(/sshpass|docker login|mongo|az login/, "-p "),
  afterFlag(/redis-cli/, "-a "),
  afterFlag(/ldap(?:search|add|modify)/, "-w "),
  afterFlag(/sqlcmd|ipmitool|mosquitto_[ps]ub|zip/, "-P "),
  afterFlag(/smbclient|rpcclient/, "-U [^\\s%]{1,80}%"),
  chosenPassword(/oracle|sqlplus/, /(?:jdbc:oracle:\w{1,8}:|sqlplus )\w{1,80}\/([^\s@]{6,200})@/dg),
  afterFlag(/htpasswd/, "-\\w{0,4}b\\w{0,4} \\S{1,200} \\S{1,80} "),
  chosenPassword(
    /add_user|change_password|auth-pass/,
    /(?:add_user|change_password|auth-pass) \S{1,80} ["']?([^\s"'`]{6,200})/dg,
  ),
  chosenPassword(/ pass /, /\buser(?:name)?:? \S{1,80} pass ([^\s"`]{5,80}[^\s"`.,;)])/dg),
  chosenPassword(/chpasswd/, /\w:([^\s"']{6,200})["']? ?\| ?(?:sudo )?chpasswd/dg),
  chosenPassword(/admin \/ |_AUTH/, /(?:\badmin \/ |_AUTH[=:] ?\w{1,40}\/)([^\s"`]{5,80}[^\s"`.,;)])/dg),
  // A user's name and a password, as a call takes them.
  chosenPassword(
    /auth|login|cred|getConnection/i,
    /(?:(?:auth|login|credentials?) ?=? ?\(|getConnection\(\S{1,300}, )["'][^"'\r\n]{1,80}["'], ?["']([^\s"']{6,80})["']/dgi,
  ),
  // The password comes before its name.
  chosenPassword(
    / the (?:\w+ ){0,2}pass(?:word|phrase)/,
    /(?:^|[\s"'`])([^\s"'`]{6,80})["'`]? (?:is|as) the (?:\w+ ){0,2}pass(?:word|phrase)(?:[.,;]|$| (?:for|of|on|to|when)\b)/dgm,
  ),
  chosenPassword(PASSWORD_ABROAD, new RegExp(`(?:${PASSWORD_ABROAD.source})${IS_ABROAD}${LAST_WORD}`, "dgiu")),
  { name: "password", pattern: /IDENTIFIED (?:WITH \w+ )?BY '([^\r\n']{4,200})'/dgi },
  chosenPassword(/login|cred/i, /(?:login|credentials|creds)(?::| is| are) \S{1,80} \/ ([^\s"`]{5,80}[^\s"`.,;)])/dgi),
  { name: "bearer token", pattern: /Bearer[ \t]+([\w.~+/=-]{11,}[\w=])/dgi, accept: isRandom },
  {
    name: "Authorization",
    pattern: /Authorization["']?: ?["']?(?:(?:Basic|Token|Bot|ApiKey) )?([\w+/=.-]{12,})/dgi,
    accept: isRandom,
  },
];

/** The secrets that their own shape or place gives away: a vendor's token, a key block, a password in a URL. */
export function findByFormat(text: string): Span[] {
  const found: Span[] = [];
  for (const { name, hint, pattern, accept = isReal } of FORMATS) {
    if (hint && !hint.test(text)) continue;
    for (const match of text.matchAll(pattern)) {
      const [start, matchEnd] = match.indices?.[1] ?? [0, 0];
      // In JSON, the backslash before a closing quotation mark is not the secret's.
      const end = text.startsWith('\\"', matchEnd - 1) ? matchEnd - 1 : matchEnd;
      if (accept(text.slice(start, end))) found.push({ start, end, name });
    }
  }
  return found;
}

function inUrl(credentials: string): Format {
  return { name: "password in a URL", hint: /:\/\/[^\s@]{1,600}@/, pattern: new RegExp(`://${credentials}`, "dg") };
}

function afterFlag(command: RegExp, flag: string): Format {
  const pattern = new RegExp(`\\b(?:${command.source})[^\\r\\n]{0,300}? ${flag}["']?([^\\s"'\`]{6,200})`, "dg");
  return chosenPassword(command, pattern);
}

/** A place where a password may stand, and so may an ordinary word. */
function chosenPassword(hint: RegExp, pattern: RegExp): Format {
  return { name: "password", hint, pattern, accept: (value) => isReal(value) && looksChosen(value) };
}

function isReal(value: string): boolean {
  return !isPlaceholder(value);
}

function isRandom(value: string): boolean {
  return isReal(value) && looksRandom(value);
}
