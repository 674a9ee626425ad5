import { posix } from "node:path";
import { findBlock, findHeading, findLinks, type Heading, outline } from "@librarian/okf";
import type { ServedCapability, ServedFile } from "../catalog/served.ts";

/** A heading with all that is under it. */
export interface Subtree extends Heading {
  /** What `load` takes for it. A heading that occurs again is named by its parent, or else by its number. */
  name: string;
  characters: number;
  /** False when the heading wraps the whole file, so that loading it saves nothing. */
  entrypoint: boolean;
}

const fold = (text: string) => text.normalize().trim().toLowerCase();

/** The headings of a Markdown file, in document order. */
export function subtreesOf(text: string): Subtree[] {
  const { headings } = outline(text, findBlock(text)?.bodyStart);
  const taken = new Set<string>();
  const occurrences = new Map<string, number>();
  const parents: Heading[] = [];
  return headings.map((heading, at) => {
    while ((parents.at(-1)?.level ?? 0) >= heading.level) parents.pop();
    const parent = parents.at(-1);
    parents.push(heading);
    const count = (occurrences.get(fold(heading.text)) ?? 0) + 1;
    occurrences.set(fold(heading.text), count);
    const names = [heading.text, parent && `${parent.text} > ${heading.text}`, `${heading.text} (${count})`.trim()];
    const name = names.find((name) => name && !taken.has(fold(name))) ?? `${heading.text} (heading ${at + 1})`;
    taken.add(fold(name));
    const entrypoint = at > 0 || heading.end < text.length;
    return { ...heading, name, characters: heading.end - heading.start, entrypoint };
  });
}

/** The subtree with this name, in any case. A plain heading that occurs twice means its first. */
export function findSubtree(subtrees: Subtree[], name: string): Heading {
  const named = (wanted: string) => subtrees.find((subtree) => fold(subtree.name) === fold(wanted));
  return named(name) ?? named(name.replace(/^\s*#{1,6}\s+/, "")) ?? findHeading(subtrees, name);
}

const MENTION = /(?<![\p{L}\p{N}_./-])(?:(?<=\})\/)?([\p{L}\p{N}_.-][\p{L}\p{N}_./-]{0,300})/gu;

/** The capability's other files that a text links to or names. What is outside it, or missing, is never listed. */
export function linkedFiles({ files }: ServedCapability, from: string, text: string): ServedFile[] {
  const mentions = [...text.replace(/\b[a-z]{2,10}:\/\/\S+/gi, " ").matchAll(MENTION)].map(([, path = ""]) => path);
  const targets = [...findLinks(text).map(({ target }) => target), ...mentions.map((path) => path.replace(/\.$/, ""))];
  const byPath = new Map(files.map((file) => [file.path.normalize(), file]));
  const linked = [...new Set(targets)]
    .filter((target) => /[./]/.test(target) && !target.startsWith("/"))
    .map((target) => target.normalize())
    .flatMap(
      (target) => byPath.get(posix.join(posix.dirname(from), target)) ?? byPath.get(posix.normalize(target)) ?? [],
    );
  return [...new Set(linked)].filter(({ path }) => path !== from);
}
