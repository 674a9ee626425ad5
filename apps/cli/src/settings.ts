import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseDuration } from "@librarian/base/duration";
import { readText, withEol } from "@librarian/base/encoding";
import { parseEnvFile } from "@librarian/base/env-file";
import { codeOf, messageOf, UserError } from "@librarian/base/errors";
import { BACKEND_NAMES, HARNESS_SETTINGS, type HarnessSetting } from "@librarian/harness/backends";
import * as z from "zod";

// Compiling a parser pays only for a schema that is used thousands of times, and none of ours or the SDK's is.
z.config({ jitless: true });

export type Env = Record<string, string | undefined>;

/** Timers cannot be set further ahead than about 24 days. */
const MAX_TIMER_MS = 24 * 86_400_000;

const text = z.string().optional();
const flag = (fallback: boolean) => z.stringbool({ error: "true or false" }).default(fallback);
const whole = (fallback: number, min: number, max: number) => {
  const error = `a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error }).default(fallback);
};
const duration = (fallback: string, min = 0, max = Number.MAX_SAFE_INTEGER) => {
  const error = `a duration with its unit, such as ${fallback}${min ? "" : ", or off"}`;
  const ms = z.number({ error }).min(min, { error }).max(max, { error: "a duration of at most 24d" });
  return z.string().prefault(fallback).transform(parseDuration).pipe(ms);
};
const list = z.string().transform((names) =>
  names
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean),
);
const oneOf = <const Names extends string[]>(...names: Names) =>
  z.enum(names, { error: names.join(", ").replace(/, (?=[^,]+$)/, " or ") });

const harnessSettings = Object.fromEntries(HARNESS_SETTINGS.map((name) => [name, text])) as Record<
  HarnessSetting,
  typeof text
>;

/** Every setting. docs/settings.md explains them. Durations come out in milliseconds. */
const SCHEMA = z.object({
  BUNDLE_ROOT: text,
  LIBRARIAN_EXCLUDE: z
    .string()
    .transform((patterns) => patterns.split(",").map((pattern) => pattern.trim()))
    .optional(),
  LIBRARIAN_CATALOG: text,
  LIBRARIAN_AGENT_BACKEND: z
    .string()
    .toLowerCase()
    .pipe(oneOf(...BACKEND_NAMES, "none"))
    .optional(),
  LIBRARIAN_TOOLSETS: list.pipe(z.array(oneOf("memory", "playbooks", "books", "capabilities"))).optional(),
  LIBRARIAN_WAIT: duration("25s", 1, MAX_TIMER_MS),
  LIBRARIAN_WORKERS: whole(3, 1, 32),
  LIBRARIAN_BACKGROUND_TURNS: whole(50, 0, 100_000),
  LIBRARIAN_WORKER_TIMEOUT: duration("10m", 1, MAX_TIMER_MS),
  LIBRARIAN_SPARE_WORKER: duration("3m", 0, MAX_TIMER_MS),
  LIBRARIAN_PROBE_TIMEOUT: duration("15s", 1, MAX_TIMER_MS),
  LIBRARIAN_ISOLATED_PROFILES: list.optional(),
  LIBRARIAN_MUTE: flag(false),
  LIBRARIAN_CONVERSATIONS: flag(false),
  LIBRARIAN_LEARN: flag(false),
  LIBRARIAN_LEARN_FROM: list.pipe(z.array(oneOf(...BACKEND_NAMES))).optional(),
  LIBRARIAN_HAS_HOOKS: flag(false),
  GIT_AUTOCOMMIT: flag(false),
  QUERY_CACHE: flag(true),
  QUERY_CACHE_TTL: duration("24h"),
  HOT_MEMORY: flag(true),
  HOT_MEMORY_TTL: duration("1h"),
  // The scheduler reads these two itself: a bad one stops dreams and shows in their status, but stops nothing else.
  DREAM_INTERVAL: z.string().default("6h"),
  DREAM_START_DELAY: z.string().default("10m"),
  DREAM_INSIGHTS: flag(true),
  HOST: z.string().default("127.0.0.1"),
  PORT: whole(3800, 0, 65_535),
  LIBRARIAN_ALLOWED_HOSTS: list.optional(),
  AUTH_TOKEN: text,
  MCP_TOKEN: text,
  BUN_COMMAND: text,
  ...harnessSettings,
});

interface Problem {
  /** Undefined when the file itself cannot be read. */
  setting?: string;
  message: string;
}

export interface Settings extends z.infer<typeof SCHEMA> {
  HOME: string;
  LIBRARIAN_HOME: string;
  BUNDLE_ROOT: string;
  LIBRARIAN_CATALOG: string;
  /** `$LIBRARIAN_HOME/.env`. */
  file: string;
  /** The environment over that file, for child processes. Our own two tokens are not in it. */
  env: Env;
  /** What is wrong, by name and never by value. A bad setting has its default here. */
  problems: Problem[];
}

/** Reads the settings: the environment wins over `$LIBRARIAN_HOME/.env`. No other `.env` is ever read. */
export function readSettings(environment: Env, cwd: string): Settings {
  const given = withoutBlanks(environment);
  const HOME = given.HOME ?? homedir();
  const path = (value: string, from: string): string =>
    resolve(
      from,
      value.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, () => HOME),
    );
  const LIBRARIAN_HOME = path(given.LIBRARIAN_HOME ?? "~/.librarian", cwd);
  const file = join(LIBRARIAN_HOME, ".env");
  const problems: Problem[] = [];
  const merged = { ...withoutBlanks(readFile(file, problems)), ...given };

  const parsed = SCHEMA.safeParse(merged);
  const issues = parsed.error?.issues ?? [];
  const bad = new Map(issues.map(({ path: [name], message }) => [String(name), message]));
  for (const [name, wanted] of bad) {
    const message = `${name} must be ${wanted}. Correct it in ${name in given ? "the environment" : file}.`;
    problems.push({ setting: name, message });
  }
  const values =
    parsed.data ?? SCHEMA.parse(Object.fromEntries(Object.entries(merged).filter(([name]) => !bad.has(name))));
  // A relative path in the file must mean the same whichever project the server is started in.
  const folder = (name: "BUNDLE_ROOT" | "LIBRARIAN_CATALOG", fallback: string): string =>
    path(values[name] ?? fallback, name in given ? cwd : LIBRARIAN_HOME);
  const { AUTH_TOKEN: _auth, MCP_TOKEN: _mcp, ...env } = merged;
  const folders = {
    BUNDLE_ROOT: folder("BUNDLE_ROOT", "bundle"),
    LIBRARIAN_CATALOG: folder("LIBRARIAN_CATALOG", "catalog"),
  };
  return { ...values, ...folders, HOME, LIBRARIAN_HOME, file, env, problems };
}

/** Makes a bad setting throw when it is read. So it stops what uses it, rather than be guessed, and nothing else. */
export function checkSettings(settings: Settings): void {
  for (const { setting, message } of settings.problems) {
    const refuse = (): never => {
      throw new UserError(message);
    };
    // Not enumerable, since to pass all the settings on is not to use this one.
    Object.defineProperty(settings, setting ?? refuse(), { get: refuse, enumerable: false });
  }
}

function readFile(file: string, problems: Problem[]): Env {
  try {
    return parseEnvFile(withEol(readText(readFileSync(file))));
  } catch (error) {
    if (codeOf(error) !== "ENOENT")
      problems.push({ message: `${file} cannot be read (${messageOf(error)}). Check its permissions.` });
    return {};
  }
}

/** A blank value is unset, and so is `${NAME}`, which a client leaves as it is when it has no value for it. */
function withoutBlanks(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => value?.trim() && value !== `\${${name}}`));
}
