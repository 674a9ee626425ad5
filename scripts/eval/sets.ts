import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";

/** A line of `corpus.jsonl`: a document (`title`, `text`), a skill (`description` too) or a tool (`name`). */
export interface Item {
  id: string;
  title?: string;
  text?: string;
  group?: string;
  server?: string;
  name?: string;
  description?: string;
  inputSchema?: object;
}

export interface LabelledQuery {
  text: string;
  group?: string;
  /** What should be found. Any id of an inner list counts for that list. */
  wanted: string[][];
  /** The lines that answer it, where the set names them. */
  evidence: string[];
  /** Constants are tuned on the first query of each two, so the second shows what carries over. */
  isHeldOut: boolean;
}

export interface LabelledSet {
  name: string;
  corpus: Item[];
  queries: LabelledQuery[];
}

/** The sets in a folder: the folder itself if it is one, else its subfolders. */
export function readSets(data: string): LabelledSet[] {
  const isSet = (folder: string): boolean => existsSync(join(folder, "corpus.jsonl"));
  const inside = existsSync(data) ? readdirSync(data).sort() : [];
  const folders = isSet(data) ? [data] : inside.map((name) => join(data, name)).filter(isSet);
  if (folders.length === 0) throw new Error(`No corpus.jsonl is in ${data} or its subfolders. See docs/search.md.`);
  const sets = folders.map(readSet).filter(({ queries }) => queries.length > 0);
  if (sets.length === 0) throw new Error(`No query in ${data} has a relevant id. See docs/search.md.`);
  return sets;
}

function readSet(folder: string): LabelledSet {
  type Line = { text: string; group?: string; relevant?: string[]; relevantGroups?: string[][]; evidence?: string[] };
  const corpus = readLines<Item>(join(folder, "corpus.jsonl"));
  const ids = new Set(corpus.map(({ id }) => id));
  const file = join(folder, "queries.jsonl");
  const queries = readLines<Line>(file).map(({ text, group, relevant = [], relevantGroups, evidence = [] }, at) => {
    const wanted = relevantGroups ?? relevant.map((id) => [id]);
    if (!text || !wanted.flat().every((id) => ids.has(id))) {
      throw new Error(`Query ${at + 1} of ${file} needs a text, and relevant ids that are in the corpus.`);
    }
    return { text, group, wanted, evidence };
  });
  const answerable = queries
    .filter(({ wanted }) => wanted.length > 0)
    .map((query, at) => ({ ...query, isHeldOut: at % 2 === 1 }));
  return { name: basename(resolve(folder)), corpus, queries: answerable };
}

export function readLines<Line>(file: string): Line[] {
  const lines = readFileSync(file, "utf8")
    .replace(/^\uFEFF/, "")
    .split("\n");
  return lines.flatMap((line, at) => {
    try {
      return line.trim() ? [JSON.parse(line)] : [];
    } catch {
      throw new Error(`Line ${at + 1} of ${file} is not JSON.`);
    }
  });
}
