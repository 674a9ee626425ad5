import type { Concept, Draft, KnowledgeBase } from "@librarian/bundle";
import { findLinks } from "@librarian/okf";

export interface Citations {
  /** Concepts that the worker was shown and names. */
  cited: string[];
  /** Concepts that it names but was never shown. */
  unseen: string[];
  /** Paths that it names and that do not exist. */
  missing: string[];
}

const PATH =
  /(?<![\p{L}\p{N}_/.:~%-])(?:repo:)?\/?(?:[\p{L}\p{N}_%-][\p{L}\p{N}_.%-]*\/)*[\p{L}\p{N}_.%-]+\.md(?![\p{L}\p{N}_])/giu;

/** Checks the paths in a worker's reply against what it could see. */
export function citationsIn(reply: string, draft: Draft): Citations {
  const names = new Set<string>();
  // Known paths first, longest first: they may hold spaces and brackets, which no pattern could delimit.
  let rest = reply.normalize("NFC");
  for (const path of [...draft.seen].sort((a, b) => b.length - a.length)) {
    const known = new RegExp(`(?<![\\p{L}\\p{N}_/.-])${RegExp.escape(path.normalize("NFC"))}`, "gu");
    const without = rest.includes(path.normalize("NFC")) ? rest.replace(known, " ") : rest;
    if (without !== rest) names.add(path);
    rest = without;
  }
  for (const link of findLinks(rest).reverse()) {
    if (link.kind !== "markdown" || !/\.md$/i.test(link.target)) continue;
    names.add(link.target.replace(/^(?!\/)/, "/"));
    rest = rest.slice(0, link.start) + rest.slice(link.end);
  }
  for (const [name] of rest.matchAll(PATH)) names.add(name);

  const found = [...names]
    .slice(0, 50)
    .map((name) => ({ name, concept: conceptAt(draft.options.reads ?? draft.kb, name) }));
  const concepts = found.flatMap(({ concept }) => concept ?? []);
  const paths = [...new Set(concepts.map(({ path }) => path))];
  // A file that a cited concept talks about, such as a project's /docs/setup.md, is not a citation.
  const isMention = (name: string): boolean =>
    !/^(?:repo:)?\//.test(name) || concepts.some(({ text }) => text.replaceAll(`](${name}`, "").includes(name));
  return {
    cited: paths.filter((path) => draft.seen.has(path)),
    unseen: paths.filter((path) => !draft.seen.has(path)),
    missing: found.flatMap(({ name, concept }) => (concept || isMention(name) ? [] : [name])),
  };
}

/** The concept at a path, or null. It never throws, so the path may be any text that a model or a cache gave. */
export function conceptAt(kb: Pick<KnowledgeBase, "read">, path: string): Concept | null {
  try {
    return kb.read(path);
  } catch {
    return null;
  }
}
