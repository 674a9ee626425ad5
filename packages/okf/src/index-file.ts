import { eolOf } from "@librarian/base/encoding";
import { forIndex } from "@librarian/base/model-text";
import { clip, oneLine } from "@librarian/base/text";
import { appendText } from "./edit.ts";
import { MAX_INDEX_DEPTH } from "./limits.ts";
import { escapeHtml, findLinks, linkedPath, markdownLink } from "./links.ts";

/** One line of a folder's `index.md`. */
export interface IndexEntry {
  /** The bundle path of a concept, or of a subfolder's own `index.md`. */
  path: string;
  title: string;
  description: string;
  /** The heading under which a new entry goes. */
  group: string;
}

const BULLET = /^[ \t]*(?:[*+-]|\d+[.)])[ \t]+/;
const HEADING = /^#{1,6}[ \t]+(.*?)\s*$/;
const ROOT_FRONTMATTER = '---\nokf_version: "0.2"\n---\n';

/** Whether a file lies in a folder that is too deep to be given an `index.md`. */
export function isTooDeepToList(path: string): boolean {
  return path.split("/").length - 2 > MAX_INDEX_DEPTH;
}

/** The text of an `index.md` that lists nothing yet. */
export function emptyIndex(indexPath: string): string {
  return indexPath === "/index.md" ? ROOT_FRONTMATTER : "";
}

/**
 * Lists concepts in an index, touching no other line. An entry that is there already may be a person's own
 * wording, so it is rewritten only where `rewrite` says so.
 */
export function setIndexEntries(
  text: string,
  indexPath: string,
  entries: (IndexEntry & { rewrite?: boolean })[],
): string {
  const lines = linesOf(text);
  const listed = listedPaths(lines, indexPath, entries);
  const marker = lines.map((line) => /^[*+-] /.exec(line)?.[0]).find(Boolean) ?? "* ";
  const additions = new Map<string, string[]>();
  for (const entry of entries) {
    const places = listed.get(keyOf(entry.path));
    const at = places?.[0];
    if (!places) {
      const group = additions.get(entry.group) ?? [];
      group.push(marker + printEntry(entry, indexPath));
      additions.set(entry.group, group);
    } else if (entry.rewrite && at !== undefined) {
      const line = lines[at] ?? "";
      lines[at] = BULLET.exec(line)?.[0] + printEntry(entry, indexPath) + line.slice(line.trimEnd().length);
    }
  }
  return [...additions].reduce(
    (result, [group, bullets]) => addToGroup(result, escapeHtml(group), bullets),
    lines.join(""),
  );
}

/** Removes entries from an index. A heading that is left with nothing under it is removed too. */
export function removeIndexEntries(text: string, indexPath: string, paths: string[]): string {
  const lines = linesOf(text);
  const listed = listedPaths(
    lines,
    indexPath,
    paths.map((path) => ({ path })),
  );
  const linesToRemove = [...new Set(paths.flatMap((path) => listed.get(keyOf(path)) ?? []))].sort((a, b) => b - a);
  for (const at of linesToRemove) {
    // The entry's continuation lines are removed with it. A list nested under it stays.
    let end = at + 1;
    while (isContinuation(lines[end])) end++;
    lines.splice(at, end - at);
    const above = lines.findLastIndex((line, i) => i < at && line.trim() !== "");
    const below = lines.findIndex((line, i) => i >= at && line.trim() !== "");
    const level = (line = ""): number => /^#+(?= )/.exec(line)?.[0].length ?? 0;
    const next = below < 0 ? 1 : level(lines[below]);
    if (next === 0 || level(lines[above]) < next) continue;
    const from = below < 0 && lines[above - 1]?.trim() === "" ? above - 1 : above;
    lines.splice(from, (below < 0 ? lines.length : below) - from);
  }
  return lines.join("");
}

/** The text of these concepts' entries, by path, where it differs from the generated title and description. */
export function customEntryTexts(text: string, indexPath: string, entries: IndexEntry[]): Map<string, string> {
  const lines = linesOf(text);
  const listed = listedPaths(lines, indexPath, entries);
  const plain = (line: string): string => oneLine(withoutLinks(line));
  const unescaped = (words: string): string => words.replaceAll("\\<", "<");
  const wordsAt = (at: number): string => {
    let end = at + 1;
    while (isContinuation(lines[end])) end++;
    return plain(lines.slice(at, end).join("").replace(BULLET, ""));
  };
  const found = new Map<string, string>();
  for (const entry of entries) {
    const generated = [entry, { ...entry, description: "" }].map((one) => unescaped(plain(printEntry(one, indexPath))));
    const custom = (listed.get(keyOf(entry.path)) ?? [])
      .map(wordsAt)
      .filter((words) => !generated.includes(unescaped(words)));
    if (custom.length > 0) found.set(entry.path, custom.join("; "));
  }
  return found;
}

/**
 * The line numbers of the entries of each linked path, by the path's key. An entry is a bullet that starts with the
 * link and has no other. Only entries may be changed. Lines that cannot name a `wanted` path may be skipped.
 */
function listedPaths(lines: string[], indexPath: string, wanted: { path: string }[]): Map<string, number[]> {
  const stems = wanted.map(({ path }) => /[a-z0-9_-]*(?=(?:\/index)?\.md$)/.exec(keyOf(path, false))?.[0] ?? "");
  const listed = new Map<string, number[]>();
  let fenced = false;
  lines.forEach((line, at) => {
    if (/^\s*(?:```|~~~)/.test(line)) fenced = !fenced;
    if (fenced) return;
    const mayBeWanted = stems.length > 8 || stems.some((stem) => line.toLowerCase().includes(stem));
    if (!mayBeWanted) return;
    const links = findLinks(line, [[0, line.length]]);
    const isEntry = links.length === 1 && BULLET.test(line) && /^[*_]*\[/.test(line.replace(BULLET, ""));
    for (const key of links.map(({ target }) => keyOf(linkedPath(target, indexPath)))) {
      listed.set(key, [...(listed.get(key) ?? []), ...(isEntry ? [at] : [])]);
    }
  });
  return listed;
}

function isContinuation(line = ""): boolean {
  return /^[ \t]+\S/.test(line) && !BULLET.test(line);
}

/** One key for the spellings of an entry: `a.md` and `[[a]]`; `folder/` and `folder/index.md`. */
function keyOf(path: string, bare = true): string {
  const key = path.normalize("NFC").replace(/\.md$/i, ".md");
  return bare ? key.replace(/(?:\/index)?\.md$/, "") : key.toLowerCase();
}

function addToGroup(text: string, group: string, bullets: string[]): string {
  const lines = linesOf(text);
  const heading = lines.findIndex((line) => HEADING.exec(line)?.[1]?.toLowerCase() === group.toLowerCase());
  if (heading < 0) return appendText(text, `# ${group}\n\n${bullets.join("\n")}`);
  const next = lines.findIndex((line, i) => i > heading && HEADING.test(line));
  const within = (i: number): boolean => i >= heading && (next < 0 || i < next);
  const lastItem = lines.findLastIndex((line, i) => within(i) && (BULLET.test(line) || /^[ \t]+\S/.test(line)));
  const last = lastItem < 0 ? lines.findLastIndex((line, i) => within(i) && line.trim() !== "") : lastItem;
  const eol = eolOf(text);
  const block = (lastItem < 0 ? eol : "") + bullets.join(eol);
  lines[last] += /[\r\n]$/.test(lines[last] ?? "") ? block + eol : eol + block;
  return lines.join("");
}

function printEntry({ path, title, description }: IndexEntry, indexPath: string): string {
  const link = markdownLink(clip(forIndex(title), 300), path.slice(indexPath.length - "index.md".length));
  const about = clip(withoutLinks(forIndex(description)), 500).trim();
  return about ? `${link} - ${escapeHtml(about)}` : link;
}

/** Removes link syntax. A line with a second link would no longer count as an entry. */
function withoutLinks(text: string): string {
  const plain = text.replace(/\[\[|\]\]|\[(?=[^[\]]*\]\()|\]\([^()]*\)/g, "");
  // What is left, or has come together, is set apart so that it forms no link either.
  return plain.replace(/\](?=[(\]])/g, "] ");
}

function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}
