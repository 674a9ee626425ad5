import { diffIndices } from "node-diff3";

/** Beyond these many lines, or words in one run of changed lines, a merge would hold the bundle's lock for too long. */
const MAX_LINES = 20_000;
const MAX_WORDS = 5000;

/** Whole lines that two edits changed in different ways, as each of them has those lines. */
export interface Clash {
  ours: string;
  theirs: string;
}

/** A piece of a merged text. */
export type MergePart = string | Clash;

/** One side replaced the base's tokens from `start` up to `end`. */
interface Hunk {
  side: keyof Clash;
  start: number;
  end: number;
  tokens: string[];
}

/** A stretch of the base that starts at the character `offset`, and what each side made of it. */
interface Region extends Clash {
  base: string;
  offset: number;
}

/**
 * Merges two edits of `base` by lines and, where both changed a line, by words. `isProse` says whether the base's
 * characters from `start` up to `end` may be merged by words.
 */
export function mergeThreeWay(
  base: string,
  edits: Clash,
  isProse: (start: number, end: number) => boolean,
): MergePart[] {
  const lines = regionsOf(base, edits, (text) => text.split(/(?<=\n)/), MAX_LINES, linesCollide);
  return lines.map((region) => {
    const { ours, theirs, offset } = region;
    return agreedText(region) ?? (isProse(offset, offset + region.base.length) ? mergeWords(region) : { ours, theirs });
  });
}

/**
 * Edits of neighbouring words clash, since "5 minutes" made "10 minutes" and "5 hours" is not "10 hours". Both versions
 * of a clash hold the edits of other words, so that choosing one loses none of them.
 */
function mergeWords(lines: Region): MergePart {
  const regions = regionsOf(lines.base, lines, wordsOf, MAX_WORDS, () => true);
  const preferring = (side: keyof Clash): string => regions.map((one) => agreedText(one) ?? one[side]).join("");
  const ours = preferring("ours");
  const theirs = preferring("theirs");
  return ours === theirs ? ours : { ours, theirs };
}

/** Words with the spaces after them, and line ends. In a script without spaces, a clause counts as a word. */
function wordsOf(text: string): string[] {
  return text.match(/\r?\n|[^\s。、，；！？]+[^\S\r\n]*|[\s\S]/gu) ?? [];
}

/** Edits of neighbouring lines are independent, unless both add at one place or the first leaves no line end. */
function linesCollide(first: Hunk, second: Hunk): boolean {
  return first.start === second.end || first.tokens.at(-1)?.endsWith("\n") === false;
}

/** A region's merged text, unless both sides changed it, and differently. */
function agreedText({ base, ours, theirs }: Region): string | undefined {
  if (ours === base) return theirs;
  return theirs === base || theirs === ours ? ours : undefined;
}

/** Cuts the base into regions. Hunks share one when they overlap, or when they touch and `collide`. */
function regionsOf(
  base: string,
  { ours, theirs }: Clash,
  split: (text: string) => string[],
  maxTokens: number,
  collide: (first: Hunk, second: Hunk) => boolean,
): Region[] {
  const tokensOf = (text: string): string[] => (text ? split(text) : []);
  const tokens = tokensOf(base);
  const edited = { ours: tokensOf(ours), theirs: tokensOf(theirs) };
  if (Math.max(tokens.length, edited.ours.length, edited.theirs.length) > maxTokens) {
    return [{ base, ours, theirs, offset: 0 }];
  }
  const hunksOf = (side: keyof Clash): Hunk[] =>
    diffIndices(tokens, edited[side]).map(({ buffer1: [start, length], buffer2Content }) => ({
      side,
      start,
      end: start + length,
      tokens: buffer2Content,
    }));
  const hunks = [...hunksOf("ours"), ...hunksOf("theirs")].sort((a, b) => a.start - b.start || a.end - b.end);

  const regions: Region[] = [];
  let done = 0;
  let offset = 0;
  const addRegion = (end: number, inside: Hunk[] = []): void => {
    const textOf = (side?: keyof Clash): string => {
      const own = inside.filter((hunk) => hunk.side === side);
      return applyHunks(tokens, done, end, own);
    };
    const original = textOf();
    regions.push({ base: original, ours: textOf("ours"), theirs: textOf("theirs"), offset });
    offset += original.length;
    done = end;
  };
  for (const { start, end, members } of groupHunks(hunks, collide)) {
    if (start > done) addRegion(start);
    addRegion(end, members);
  }
  if (done < tokens.length) addRegion(tokens.length);
  return regions;
}

function groupHunks(hunks: Hunk[], collide: (first: Hunk, second: Hunk) => boolean) {
  const groups: { start: number; end: number; members: Hunk[] }[] = [];
  for (const hunk of hunks) {
    const group = groups.at(-1);
    const meets = (other: Hunk): boolean =>
      hunk.start < other.end || (hunk.start === other.end && collide(other, hunk));
    if (group?.members.some(meets)) {
      group.members.push(hunk);
      group.end = Math.max(group.end, hunk.end);
    } else {
      groups.push({ start: hunk.start, end: hunk.end, members: [hunk] });
    }
  }
  return groups;
}

/** The text of the tokens from `start` up to `end`, after one side's hunks. */
function applyHunks(tokens: string[], start: number, end: number, hunks: Hunk[]): string {
  let text = "";
  let next = start;
  for (const hunk of hunks) {
    text += tokens.slice(next, hunk.start).join("") + hunk.tokens.join("");
    next = hunk.end;
  }
  return text + tokens.slice(next, end).join("");
}
