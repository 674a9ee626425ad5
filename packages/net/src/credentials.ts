import { existsSync } from "node:fs";
import type { Connection } from "./connection.ts";

const HIDDEN = "[hidden]";
const SECRET_NAME =
  /key(?!word|board)|token(?!s\b)|secret|(?<!by)pass|pwd|auth(?!or(?!i))|credential|cookie|session|bearer|signature|(\b|_)pat\b/i;
const NOT_A_SECRET = /^(true|false|none|null|oauth2?|basic|bearer|token|[~.]?\/.*\/.*)$/i;
const SHORTEST = 4;
/** A value shorter than this may be part of an innocent word, so it is hidden only where it stands alone. */
const SHORT = 8;

type Named = [name: string, value: string];

/**
 * A function that removes a connection's credentials from text that the server sent, such as a tool's description.
 * It takes what is named like a secret or looks like one, so that a folder or a host stays readable.
 */
export function credentialFilter(connection: Connection): (text: string) => string {
  const secret = ([name, value]: Named) => (SECRET_NAME.test(name) && !NOT_A_SECRET.test(value)) || isKeyLike(value);
  return filterFor(valuesOf(connection).filter(secret));
}

/**
 * The same for an error. A server that fails may echo anything, so this also hides every value of 8 characters or
 * more, except an argument that is a file's path: that is often the fault itself.
 */
export function errorFilter(connection: Connection): (text: string) => string {
  const paths = connection.transport === "stdio" ? connection.args.filter(isFilePath) : [];
  const suspect = ([name, value]: Named) => SECRET_NAME.test(name) || (value.length >= 8 && !paths.includes(value));
  return filterFor(valuesOf(connection).filter(suspect));
}

/** A script's name, or an absolute path that starts in a folder of this machine. */
function isFilePath(value: string): boolean {
  if (!/^[\p{L}\d_@~./ -]+$/u.test(value)) return false;
  const [top] = /^\/[^/]+\//.exec(value) ?? [];
  return /\.([cm]?[jt]s|py|rb|sh|jar)$/.test(value) || (top !== undefined && existsSync(top));
}

/** Every configured value, and every part of one that a server may echo alone, with the name that it goes by. */
function valuesOf(connection: Connection): Named[] {
  const values: Named[] =
    connection.transport === "stdio"
      ? [...Object.entries(connection.env), ...argumentValues(connection.args)]
      : [...Object.entries(connection.headers), ["", connection.url]];
  return values.flatMap(withParts);
}

function argumentValues(args: string[]): Named[] {
  return args.flatMap((arg, at): Named[] => {
    if (/^--?[a-z][\w-]*$/i.test(arg) && !isKeyLike(arg)) return [];
    const before = args[at - 1] ?? "";
    return [[/^--?[\w-]+$/.test(before) ? before : "", arg]];
  });
}

function withParts([name, value]: Named): Named[] {
  const parts: Named[] = [[name, value]];
  for (const [, key = "", inner = ""] of value.matchAll(/([\w.-]{1,64})["']?\s?[=:]\s*["']?(?!\/\/)([^\s"'&;,]+)/g)) {
    parts.push([key, inner], [key, decoded(inner)]);
  }
  for (const [, key = "", inner = ""] of value.matchAll(/[?&]([^=&]+)=([^&#\s]+)/g)) {
    parts.push([key, inner], [key, decoded(inner)]);
  }
  for (const [, key = "", inner = ""] of value.matchAll(/\s(--[\w-]+)\s+["']?([^\s"']+)/g)) parts.push([key, inner]);
  for (const [, scheme = "", token = ""] of value.matchAll(/\b(bearer|basic|token)\s+([^\s"']+)/gi)) {
    parts.push(["token", token]);
    if (scheme.toLowerCase() === "basic") parts.push(["password", basicPassword(token)]);
  }
  for (const [, user = "", password = ""] of value.matchAll(/:\/\/([^\s:/@]*)(?::([^\s/]*))?@/g)) {
    parts.push(["", user], ["password", password], ["password", decoded(password)]);
  }
  for (const word of value.split(/[\s/?#&=:;,"'@]+/)) if (isKeyLike(word)) parts.push(["", word]);
  return parts;
}

/** One long run of letters and digits that no person would have chosen as a name. */
function isKeyLike(value: string): boolean {
  if (!/^[\w+=.~%-]{16,}$/.test(value)) return false;
  const changes = value.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0;
  return changes >= 3 || /[a-z0-9]{24}|secret|passw/i.test(value);
}

function basicPassword(token: string): string {
  const pair = Buffer.from(token, "base64").toString();
  return pair.includes(":") ? pair.slice(pair.indexOf(":") + 1) : "";
}

function decoded(value: string): string {
  try {
    return decodeURIComponent(value);
  } catch {
    return value;
  }
}

function filterFor(values: Named[]): (text: string) => string {
  const spellings = values
    .map(([, value]) => value.trim().toWellFormed())
    .filter((value) => value.length >= SHORTEST)
    .flatMap((value) => [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)]);
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  if (longestFirst.length === 0) return (text) => text;
  const alone = (value: string) =>
    value.length < SHORT ? `(?<!\\w)${RegExp.escape(value)}(?!\\w)` : RegExp.escape(value);
  const pattern = new RegExp(longestFirst.map(alone).join("|"), "g");
  return (text) => text.replace(pattern, HIDDEN);
}
