import { UserError } from "@librarian/base/errors";
import { type Format, isTable, parseConfig, valueAt } from "../document.ts";
import { type Scaffold, scaffoldAt, withoutEmptyFile } from "./scaffold.ts";
import { withValue } from "./value.ts";

/** Something that Librarian keeps in a list of the user's, such as a hook or an allow rule. */
export interface ListItem {
  path: string[];
  value: unknown;
  /** Recognises our item in an outdated form. An item without this, such as a name, may just as well be the user's. */
  isOurs?(item: unknown): boolean;
}

/** An item that was put into a list, and what had to be made around it. */
export interface Addition {
  path: string[];
  value: unknown;
  scaffold?: Scaffold;
}

export function hasItem(text: string, format: Format, { path, value }: ListItem): boolean {
  return listAt(text, format, path).some((item) => Bun.deepEquals(item, value));
}

/** The text with each item in its list. A new one goes last, and an outdated one is replaced where it stands. */
export function withItems(
  original: string | undefined,
  format: Format,
  items: ListItem[],
): { text: string | undefined; additions: Addition[] } {
  let text = original;
  const additions: Addition[] = [];
  for (const item of items) {
    if (hasItem(text ?? "", format, item)) continue;
    const { path, value, isOurs } = item;
    const list = listAt(text ?? "", format, path);
    const outdated = isOurs ? list.findIndex(isOurs) : -1;
    if (outdated < 0) additions.push({ path, value, scaffold: scaffoldAt(text, format, path) });
    text = withValue(text ?? "", format, path, outdated < 0 ? [...list, value] : list.with(outdated, value));
  }
  return { text, additions };
}

/** The text without the additions, nor any item that `items` recognise as ours. Undefined: no file is left. */
export function withoutItems(
  original: string,
  format: Format,
  items: ListItem[],
  additions: Addition[],
): string | undefined {
  let text = original;
  const drop = (path: string[], matches: (item: unknown) => boolean): void => {
    const list = listAt(text, format, path);
    const index = list.findLastIndex(matches);
    if (index >= 0) text = withValue(text, format, path, list.toSpliced(index, 1));
  };
  for (const { path, value } of additions) drop(path, (item) => Bun.deepEquals(item, value));
  for (const { path, isOurs } of items) if (isOurs) drop(path, isOurs);
  for (const addition of additions.toReversed()) text = withoutScaffold(text, format, addition);
  const madeFile = additions.find(({ scaffold }) => scaffold?.path.length === 0)?.scaffold;
  return madeFile ? withoutEmptyFile(text, madeFile) : text;
}

function listAt(text: string, format: Format, path: string[]): unknown[] {
  const list = valueAt(parseConfig(text, format), ...path) ?? [];
  if (!Array.isArray(list)) throw new UserError(`${path.join(".")} is not a list`);
  return list;
}

/** Removes the list and the tables that were made for an addition, from the inside out, while they are empty. */
function withoutScaffold(text: string, format: Format, { path, scaffold }: Addition): string {
  if (!scaffold || path.length === 0 || path.length < scaffold.path.length) return text;
  const value = valueAt(parseConfig(text, format), ...path);
  const isEmpty = (isTable(value) || Array.isArray(value)) && Object.keys(value).length === 0;
  const wasNull = scaffold.wasEmpty && path.length === scaffold.path.length;
  const shorter = isEmpty ? withValue(text, format, path, wasNull ? null : undefined) : text;
  return withoutScaffold(shorter, format, { path: path.slice(0, -1), value, scaffold });
}
