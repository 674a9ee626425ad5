import type { Database } from "bun:sqlite";
import { UserError } from "@librarian/base/errors";
import { within } from "@librarian/base/jobs";
import { lock, tryLock } from "@librarian/base/lock";
import { pageWithHint } from "@librarian/base/paging";
import { hasIndex, readingLock, removeIndex, withIndex } from "./index/database.ts";
import { Indexer } from "./index/indexer.ts";
import { countsOf, findTurns, lastTurn, type TurnQuery, turnsAround, turnsSaying } from "./index/queries.ts";
import { LeftOut, recordForgotten, wordsOf } from "./left-out.ts";
import { type Moment, momentsSince } from "./moments/choose.ts";
import { printAround, printHits } from "./print.ts";
import { sentencesOf } from "./sentences.ts";
import type { ConversationsOptions, ConversationsStatus, Place, Turn } from "./types.ts";

/** How long a server's call waits for transcripts to be read. Reading goes on after its reply. */
const CALL_WAIT_MS = 1000;
const BRIEF_WAIT_MS = 400;
const LOCK_WAIT_MS = 30 * 60_000;
const TURNS_AROUND = 3;
/** Of a forgotten note, this many sentences are looked for. A shorter one than `MIN_WORDS` says too little. */
const MAX_SENTENCES = 100;
const MIN_WORDS = 4;
const TURN_PATH = /conversation:[\da-f]{12}/g;
const OFF = "Past conversations are not indexed. A person can set LIBRARIAN_CONVERSATIONS=true to have them read.";
const UNFINISHED = "Transcripts are still being read, newest first, so more may be found shortly.";

/** The user's past conversations. Each answer first brings the index up to date, as far as its time allows. */
export class Conversations {
  private readonly closing = new AbortController();
  private reading: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: ConversationsOptions) {}

  async search(query: TurnQuery): Promise<{ text: string; hits: Turn[] }> {
    const isWhole = await this.catchUp();
    const hits = await this.withIndex((db) => findTurns(db, query));
    const text = hits.length > 0 ? printHits(hits, query.query) : "Nothing in past conversations matches.";
    return { text: isWhole ? text : `${text}\n${UNFINISHED}`, hits };
  }

  /** A page of the turn at `path` and those around it. */
  async read(path: string, offset?: number): Promise<{ text: string }> {
    const isWhole = await this.catchUp();
    const turns = await this.withIndex((db) => turnsAround(db, path.trim(), TURNS_AROUND));
    if (turns) return { text: pageWithHint(printAround(turns), offset) };
    const cause = isWhole ? "Its transcript may be deleted or muted. Search the conversations again." : UNFINISHED;
    throw new UserError(`There is no turn ${path}. ${cause}`, "not-found");
  }

  /** How the last conversation in a place ended, other than `session`. It is quick enough for a hook. */
  async lastTurn(place: Place, session?: string): Promise<Turn | undefined> {
    await this.catchUp(BRIEF_WAIT_MS);
    return this.withIndex((db) => lastTurn(db, place, session));
  }

  /** The moments since a time that are worth a worker's look, newest first. */
  async moments(since: string): Promise<Moment[]> {
    await this.catchUp(Number.POSITIVE_INFINITY);
    const { learnAfter } = new LeftOut(this.options.home);
    return this.withIndex((db) => momentsSince(db, learnAfter > since ? learnAfter : since));
  }

  /** Undefined when conversations are off. `listed` bounds the list of problems. */
  async status(listed = 10): Promise<ConversationsStatus | undefined> {
    if (!this.options.enabled) return undefined;
    const upToDate = await this.catchUp(CALL_WAIT_MS);
    const { problems, ...counts } = await this.withIndex(countsOf);
    const more = problems.length > listed ? [`and ${problems.length - listed} more (\`librarian status --all\`)`] : [];
    return { ...counts, upToDate, problems: [...problems.slice(0, listed), ...more] };
  }

  /** Leaves out, for good, every turn that holds a text. Returns whether there was an index. */
  async forgetText(text: string): Promise<boolean> {
    await recordForgotten(this.options.home, { texts: [text] });
    return this.discardIndex();
  }

  /** Leaves out, for good, the turns that a note quotes or that say what it says. Returns whether there was an index. */
  async forgetNote(body: string): Promise<boolean> {
    const texts = sentencesOf(body.replace(TURN_PATH, ""))
      .filter((sentence) => wordsOf(sentence).length >= MIN_WORDS)
      .slice(0, MAX_SENTENCES);
    const { enabled, home } = this.options;
    if (enabled) await this.catchUp(Number.POSITIVE_INFINITY);
    const alike = hasIndex(home) ? await this.withIndex((db) => texts.flatMap((text) => turnsSaying(db, text))) : [];
    const turns = [...(body.match(TURN_PATH) ?? []), ...alike];
    await recordForgotten(home, { texts, turns, learnAfter: enabled ? undefined : new Date().toISOString() });
    return this.discardIndex();
  }

  /**
   * Takes out what was deleted or muted, then waits for what is new to be read. Returns whether all of it has been.
   * By default a server waits briefly, and a command to the end.
   */
  async catchUp(waitMs = this.options.resident ? CALL_WAIT_MS : Number.POSITIVE_INFINITY): Promise<boolean> {
    if (!this.options.enabled) throw new UserError(OFF);
    const unread = await this.withIndex((db) => new Indexer(db, this.options).sweep());
    if (unread.length === 0) return true;
    // A pass that is under way began too early to have seen all of these.
    const pass = this.reading.then(() => this.readTranscripts());
    this.reading = pass.catch(() => {});
    const deadline = Number.isFinite(waitMs) ? Date.now() + waitMs : undefined;
    return (await within(pass, { deadline })) ?? false;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.reading;
  }

  /** Reads all that is new, once no other process is doing so. Returns false when it was closed first. */
  private async readTranscripts(): Promise<boolean> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      const release = tryLock(readingLock(this.options.home));
      if (!release) {
        await Bun.sleep(50);
        continue;
      }
      await this.withIndex(async (db) => {
        const indexer = new Indexer(db, this.options);
        await indexer.read(await indexer.sweep(), signal);
      }).finally(release);
      break;
    }
    return !signal.aborted;
  }

  /** Deletes the whole index, so that no byte of a forgotten turn stays in it. The next use builds it again. */
  private async discardIndex(): Promise<boolean> {
    const { home } = this.options;
    if (!hasIndex(home)) return false;
    const release = await lock(readingLock(home), LOCK_WAIT_MS);
    try {
      removeIndex(home);
      return true;
    } finally {
      release();
    }
  }

  private withIndex<T>(work: (db: Database) => T | Promise<T>): Promise<T> {
    return withIndex(this.options.home, work);
  }
}
