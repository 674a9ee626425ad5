// What stays out of the index although a transcript holds it. The record outlives the index, and holds only hashes.
import { sha256 } from "@librarian/base/hash";
import { type StateFormat, StateStore } from "@librarian/base/state-store";
import * as z from "zod";

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}`;
/** A word, or one character of a script that does not set its words apart. */
const WORD = new RegExp(String.raw`[${UNSPACED}]|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`, "gv");

const schema = z.object({
  salt: z.string(),
  /** Forgotten texts. `start` is one byte of the first word's hash, which spares hashing at most other words. */
  phrases: z.array(z.object({ words: z.int(), start: z.int(), hash: z.string() })),
  /** The paths of forgotten turns. */
  turns: z.array(z.string()),
  /** The ids of sessions that ran in a muted shell. */
  sessions: z.array(z.string()),
  /** When a note was last forgotten without its turns being looked for. Nothing older is learned. */
  learnAfter: z.string(),
});
type Stored = z.infer<typeof schema>;

const FORMAT: StateFormat<Stored> = {
  name: "conversations-left-out",
  version: 1,
  schema,
  empty: { salt: "", phrases: [], turns: [], sessions: [], learnAfter: "" },
};

/** The record as it was when this was made. */
export class LeftOut {
  readonly turns: Set<string>;
  readonly sessions: Set<string>;
  readonly learnAfter: string;
  private readonly salt: string;
  private readonly phrasesByStart: Map<number, Stored["phrases"]>;

  constructor(home: string) {
    const stored = new StateStore(home, FORMAT).read();
    this.turns = new Set(stored.turns);
    this.sessions = new Set(stored.sessions);
    this.learnAfter = stored.learnAfter;
    this.salt = stored.salt;
    this.phrasesByStart = Map.groupBy(stored.phrases, ({ start }) => start);
  }

  /** Whether a text holds the words of a forgotten one, in any case and with any punctuation. */
  hasPhrase(text: string): boolean {
    if (this.phrasesByStart.size === 0) return false;
    const words = wordsOf(text);
    return words.some((word, at) =>
      this.phrasesByStart
        .get(startOf(word))
        ?.some((phrase) => hashOf(this.salt, words.slice(at, at + phrase.words)) === phrase.hash),
    );
  }
}

export async function recordForgotten(
  home: string,
  { texts, turns = [], learnAfter }: { texts: string[]; turns?: string[]; learnAfter?: string },
): Promise<void> {
  await new StateStore(home, FORMAT).update((stored) => {
    const salt = stored.salt || crypto.randomUUID();
    const phrases = texts
      .map(wordsOf)
      .flatMap((words) =>
        words[0] ? { words: words.length, start: startOf(words[0]), hash: hashOf(salt, words) } : [],
      );
    return {
      ...stored,
      salt,
      phrases: [...stored.phrases, ...phrases],
      turns: [...new Set([...stored.turns, ...turns])],
      learnAfter: learnAfter ?? stored.learnAfter,
    };
  });
}

/** Keeps one of a client's sessions out of the index for good. */
export async function muteSession(home: string, session: string): Promise<void> {
  const store = new StateStore(home, FORMAT);
  if (store.read().sessions.includes(session)) return;
  await store.update((stored) => ({ ...stored, sessions: [...stored.sessions, session] }));
}

export function wordsOf(text: string): string[] {
  return text.normalize("NFKC").toLowerCase().match(WORD) ?? [];
}

function startOf(word: string): number {
  return Bun.hash.crc32(word) & 0xff;
}

/** Short, so that it is shared by many texts and does not give a forgotten key away. */
function hashOf(salt: string, words: string[]): string {
  return sha256(`${salt} ${words.join(" ")}`).slice(0, 10);
}
