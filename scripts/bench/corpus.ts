import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const VOCABULARY = 50_000;
const CONCEPT_BYTES = 1500;
const PER_FOLDER = 100;
const LINKS = 3;
/** A query holds at least one word from this rank or lower, as a question that names something does. */
const RARE_RANK = 1000;
const TYPES = ["Fact", "Decision", "Runbook", "Reference"];
const COMMON =
  "the of and to a in is that for it with as on be by this are or from at not when we an if can which has".split(" ");
const SYLLABLES = [..."bcdfghklmnprstvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));

/** A generated concept, in parts from which each system's own format is made. */
export interface Concept {
  /** Unique, and in its path: a result that holds it has found this concept. */
  name: string;
  path: string;
  type: string;
  title: string;
  description: string;
  tags: string[];
  paragraphs: string[];
  /** The numbers of the concepts that it links to. */
  links: number[];
}

/** Words to look for, and the concept that they were taken from. */
export interface Question {
  text: string;
  name: string;
}

/** `size` linked concepts whose words follow Zipf's law. The same seed and size always give the same corpus. */
export class Corpus {
  private readonly words = Array.from({ length: VOCABULARY }, (_, rank) => COMMON[rank] ?? madeUpWord(rank));
  private readonly ranks = new Map(this.words.map((word, rank) => [word, rank]));

  constructor(
    readonly size: number,
    private readonly seed: number,
  ) {}

  /** Numbers from `size` upwards are concepts that are not in the corpus, for adding. */
  concept(number: number): Concept {
    const random = randomNumbers(this.seed, number);
    const pick = (count: number): number => Math.floor(random() * count);
    // A log-uniform rank has Zipf's distribution: the word of rank r is drawn in proportion to 1/r.
    const word = (from = 1): string => this.words[Math.floor(from * (VOCABULARY / from) ** random()) - 1] ?? "";
    const phrase = (length: number, from?: number): string => Array.from({ length }, () => word(from)).join(" ");
    const paragraphs: string[] = [];
    for (let bytes = 0; bytes < CONCEPT_BYTES - 480; bytes += paragraphs.at(-1)?.length ?? 0) {
      paragraphs.push(Array.from({ length: 2 + pick(2) }, () => `${capitalised(phrase(8 + pick(10)))}.`).join(" "));
    }
    return {
      ...placeOf(number),
      type: TYPES[pick(TYPES.length)] ?? "",
      title: capitalised(phrase(4, 100)),
      description: `${capitalised(phrase(10))}.`,
      tags: [...new Set([0, 1].map(() => this.words[100 + pick(200)] ?? ""))],
      paragraphs,
      // The next concept, so that none is an orphan, and others that lean towards the first few, which become hubs.
      links: [
        (number + 1) % this.size,
        ...Array.from({ length: LINKS - 1 }, () => Math.floor(this.size * random() ** 2)),
      ],
    };
  }

  *concepts(): Generator<Concept> {
    for (let number = 0; number < this.size; number++) yield this.concept(number);
  }

  /** Three words in a row from a concept, so that systems which match all words, any word or a substring can find it. */
  question(serial: number): Question {
    const random = randomNumbers(this.seed + 1, serial);
    for (;;) {
      const { name, paragraphs } = this.concept(Math.floor(random() * this.size));
      const words = (paragraphs[0] ?? "").split(".", 1).join("").split(" ");
      const start = 1 + Math.floor(random() * (words.length - 3));
      const chosen = words.slice(start, start + 3);
      const ranks = chosen.map((word) => this.ranks.get(word) ?? 0).sort((a, b) => b - a);
      if ((ranks[0] ?? 0) >= RARE_RANK && (ranks[1] ?? 0) >= COMMON.length) return { text: chosen.join(" "), name };
    }
  }

  /** Writes the concepts as Markdown files. With `listed`, also an `index.md` a folder and a log of one entry a concept. */
  write(root: string, listed: boolean): void {
    const folders = new Map<string, string[]>();
    const log: string[] = [];
    for (const concept of this.concepts()) {
      const [, folder = "", file] = concept.path.split("/");
      if (!folders.has(folder)) {
        mkdirSync(join(root, folder), { recursive: true });
        folders.set(folder, []);
      }
      writeFileSync(join(root, concept.path), markdownOf(concept));
      folders.get(folder)?.push(`* [${concept.title}](${file}) - ${concept.description}\n`);
      log.push(`* **Creation**: Added [${concept.title}](${concept.path}).\n`);
    }
    if (!listed) return;
    for (const [folder, entries] of folders)
      writeFileSync(join(root, folder, "index.md"), `# ${folder}\n\n${entries.join("")}`);
    const listing = [...folders.keys()].map((folder) => `* [${folder}](${folder}/index.md)\n`).join("");
    writeFileSync(join(root, "index.md"), `---\nokf_version: "0.2"\n---\n\n# Topics\n\n${listing}`);
    const days = Map.groupBy(log.reverse(), (_, index) => dayBefore(Math.floor((index * 365) / log.length)));
    writeFileSync(
      join(root, "log.md"),
      `# Log\n${[...days].map(([day, entries]) => `\n## ${day}\n\n${entries.join("")}`).join("")}`,
    );
  }
}

export function placeOf(number: number): { name: string; path: string } {
  const name = `note-${String(number).padStart(7, "0")}`;
  return { name, path: `/topic-${Math.floor(number / PER_FOLDER)}/${name}.md` };
}

export function markdownOf({ type, title, description, tags, paragraphs, links }: Concept): string {
  const related = links.map(placeOf).map(({ path }) => `* [See also](${path})\n`);
  const frontmatter = `type: ${type}\ntitle: ${title}\ndescription: ${description}\ntags: [${tags.join(", ")}]\ngenerated: {by: "process:bench", at: "2026-01-01T00:00:00Z"}\n`;
  return `---\n${frontmatter}---\n\n# Details\n\n${paragraphs.join("\n\n")}\n\n# Related\n\n${related.join("")}`;
}

/** A different word for each rank. Commoner words are shorter, and no ending is one that a stemmer takes off. */
function madeUpWord(rank: number): string {
  let word = "";
  for (let rest = rank + SYLLABLES.length; rest > 0; rest = Math.floor(rest / SYLLABLES.length)) {
    word += SYLLABLES[(rest * 37) % SYLLABLES.length];
  }
  return word + "kmpxb"[rank % 5];
}

/** Numbers in [0, 1) from a linear congruential generator, a separate stream for each `stream`. */
function randomNumbers(seed: number, stream: number): () => number {
  let state = Bun.hash.xxHash32(`${seed}/${stream}`);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function dayBefore(days: number): string {
  return new Date(Date.UTC(2026, 0, 1 - days)).toISOString().slice(0, 10);
}
