import { diff3Merge, diffIndices } from "node-diff3";

/** A page's text, and whether any of it stays as it was stored although the new reading differs there. */
interface Merged {
  text: string;
  kept: boolean;
}

/**
 * A page's new reading with a person's corrections, which are what `stored` changed in `first`, the reading that was
 * added. Where both change the same words the person's stay. Without `first`, only what is plainly a better reading is taken.
 */
export function keepCorrections(first: string | undefined, stored: string, fresh: string): Merged {
  if (stored === fresh) return { text: stored, kept: false };
  // A better reading adds no letters. These were purged from history by `forget`, and must not come back.
  if (first === undefined || !hasLettersOf(first, fresh)) return takeKnownGains(stored, fresh);
  if (stored === first) return { text: fresh, kept: false };
  const regions = diff3Merge(wordsOf(stored), wordsOf(first), wordsOf(fresh), { excludeFalseConflicts: true });
  const text = regions.flatMap(({ ok, conflict }) => ok ?? conflict?.a ?? []).join("");
  // Where the new reading moves words that the person changed, a merge may double them or lose them.
  const doubles = !hasLettersOf(stored, text);
  const loses = regions.some(({ conflict }) => conflict) && !hasLettersOf(text, stored);
  return doubles || loses ? takeKnownGains(stored, fresh) : { text, kept: text !== fresh };
}

function takeKnownGains(stored: string, fresh: string): Merged {
  // Here a word takes its space with it, so that the letters of a spaced heading differ as one stretch.
  const [words = [], freshWords = []] = [stored, fresh].map((text) => text.split(/(?<=\s)(?=\S)/));
  for (const { buffer1, buffer1Content: old, buffer2Content: read } of diffIndices(words, freshWords).reverse()) {
    const wordByWord = old.map((word, at) => (isKnownGain(word, read[at] ?? "") ? (read[at] as string) : word));
    words.splice(...buffer1, ...(isKnownGain(old.join(""), read.join("")) ? read : wordByWord));
  }
  const text = words.join("");
  return { text, kept: text !== fresh };
}

/** Whether the new words are the old with a superscript marked, a hyphen restored, or spaced letters joined. */
function isKnownGain(old: string, fresh: string): boolean {
  const bare = (text: string): string => text.replace(/[\s^_()-]/g, "");
  const marks = (text: string): number => text.replace(/[^^_-]/g, "").length;
  return bare(old) === bare(fresh) && (marks(fresh) > marks(old) || /^\s*(?:\S\s+){3,}\S?$/.test(old));
}

/** Whether `text` has each letter and digit of `other` at least as often. */
function hasLettersOf(text: string, other: string): boolean {
  const counted = (letters: string) => Map.groupBy(letters.normalize("NFKD").match(/[\p{L}\p{N}]/gu) ?? [], String);
  const held = counted(text);
  return [...counted(other)].every(([letter, uses]) => uses.length <= (held.get(letter)?.length ?? 0));
}

/** Words and the spaces between them. */
function wordsOf(text: string): string[] {
  return text.match(/\S+|\s+/g) ?? [];
}
