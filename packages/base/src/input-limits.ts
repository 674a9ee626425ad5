import { UserError } from "./errors.ts";
import { clip } from "./text.ts";

/** The longest text in one argument, such as a question, a fact or a concept's new body. */
export const MAX_TEXT_CHARS = 250_000;
/** The longest text that names something: a path, an id, a URL, a tag. */
const MAX_NAME_CHARS = 4096;
const MAX_ITEMS = 100_000;
/** Lists whose items each cost more: a tag is a condition of a search, and a frontmatter key is an edit of its own. */
const MAX_ITEMS_OF = new Map([
  ["tag", 500],
  ["tags", 500],
  ["frontmatter", 200],
]);
const MAX_DEPTH = 64;

/** The arguments that name something, in any of their spellings: `book_id`, `bookId`, `suggested_path`, `sources`. */
const NAMING =
  /(?:^|_)(?:path|folder|from|id|url|source|tag|type|heading|section|project|shelf|server|name|token)s?$|(?:Path|Id|Url)s?$/;
/** These hold a whole concept or export, whose limits are checked where they are stored. */
const WHOLE_FILES = new Set(["raw", "bundle"]);

/**
 * Throws a `UserError` that names the first argument over its limit. Every tool call, request and command passes
 * through here, so a new argument has a limit without declaring one, and no limit takes up room in `tools/list`.
 */
export function checkInputLimits(args: unknown): void {
  for (const [name, value] of Object.entries(args ?? {})) {
    if (!WHOLE_FILES.has(name)) checkValue(value, clip(name, 100), NAMING.test(name), 1);
  }
}

function checkValue(value: unknown, name: string, isNaming: boolean, depth: number): void {
  if (typeof value === "string") {
    checkCount(name, value.length, "characters", isNaming ? MAX_NAME_CHARS : MAX_TEXT_CHARS);
  } else if (typeof value === "object" && value !== null) {
    if (depth > MAX_DEPTH) throw new UserError(`${name} is nested past the limit of ${MAX_DEPTH} levels. Flatten it.`);
    const items = Object.values(value);
    const limit = depth === 1 ? MAX_ITEMS_OF.get(name) : undefined;
    checkCount(name, items.length, "items", limit ?? MAX_ITEMS);
    for (const item of items) checkValue(item, name, isNaming, depth + 1);
  }
}

function checkCount(name: string, count: number, unit: string, limit: number): void {
  if (count <= limit) return;
  const [has, most] = [count, limit].map((number) => number.toLocaleString("en"));
  throw new UserError(`${name} has ${has} ${unit} and the limit is ${most}. Shorten it, or send it in parts.`);
}
