import type { Database } from "bun:sqlite";
import { setImmediate } from "node:timers/promises";
import { codeOf, messageOf } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import { terms } from "@librarian/search";
import { transcriptsIn } from "../formats/transcripts.ts";
import { LeftOut } from "../left-out.ts";
import type { ConversationsOptions, Transcript, Turn } from "../types.ts";
import { write } from "./database.ts";
import { newReading, type Reading, takeEntry } from "./reading.ts";

/** How far a transcript has been read. `stamp` is set once it has been read to its end. */
interface Progress {
  name: string;
  stamp: string | null;
  position: number;
  checksum: string | null;
  session: string | null;
  muted: number;
  /** A `Reading`, as JSON. */
  reading: string;
  problem: string | null;
}

/** One pass that brings the index into step with the transcripts. */
export class Indexer {
  private readonly mutedFolders = new Map<string, boolean>();
  private readonly leftOut: LeftOut;

  constructor(
    private readonly db: Database,
    private readonly options: ConversationsOptions,
  ) {
    this.leftOut = new LeftOut(options.home);
  }

  /** Takes out what was deleted or muted, and returns the transcripts with something to read, newest first. */
  async sweep(): Promise<Transcript[]> {
    // Asked first, so that a transcript which another process adds meanwhile is not taken for a deleted one.
    const known = this.db.query<Progress, []>("SELECT * FROM transcripts").all();
    const { transcripts, unreadable } = await this.findTranscripts();
    const current = new Map(transcripts.map((transcript) => [transcript.name, transcript]));
    const upToDate = new Set<string>();
    for (const progress of known) {
      const { name, stamp, muted } = progress;
      const transcript = current.get(name);
      if (!transcript || this.isMuted(JSON.parse(progress.reading)) !== Boolean(muted)) {
        await write(this.db, () => this.remove(name));
      } else if (muted || stamp === transcript.stamp) {
        upToDate.add(name);
      }
    }
    for (const [name, problem] of unreadable) await write(this.db, () => this.save({ ...unread(name), problem }));
    return transcripts.filter(({ name }) => !upToDate.has(name)).sort((a, b) => b.modifiedMs - a.modifiedMs);
  }

  /** Reads what is new in these transcripts, until `signal` aborts. The caller holds the reading lock. */
  async read(transcripts: Transcript[], signal: AbortSignal): Promise<void> {
    for (const transcript of transcripts) {
      if (signal.aborted) return;
      try {
        await this.readOne(transcript, signal);
      } catch (error) {
        const { name } = transcript;
        await write(this.db, () => this.restart({ ...unread(name), problem: problemOf(error) }));
      }
    }
  }

  private async readOne(transcript: Transcript, signal: AbortSignal): Promise<void> {
    const { name, client } = transcript;
    let progress = this.progressOf(name);
    if (!progress || progress.checksum !== transcript.checksum(progress.position)) {
      progress = unread(name);
      await write(this.db, () => this.restart(unread(name)));
    }
    const reading: Reading = JSON.parse(progress.reading);
    const context = { client, leftOut: this.leftOut, projectOf: this.options.projectOf };
    for await (const { entries, position, skipped } of transcript.read(progress.position)) {
      const turns = entries.flatMap((entry) => takeEntry(reading, entry, context) ?? []);
      reading.skipped += skipped;
      if (this.isMuted(reading)) {
        const places = JSON.stringify({ ...newReading(), session: reading.session, places: reading.places });
        return write(this.db, () => this.restart({ ...unread(name), muted: 1, reading: places }));
      }
      const next = {
        ...unread(name),
        position,
        checksum: transcript.checksum(position),
        session: reading.session ?? null,
        reading: JSON.stringify(reading),
        problem: reading.skipped > 0 ? `${plural(reading.skipped, "record")} could not be read` : null,
      };
      if (!(await write(this.db, () => this.append(next, turns)))) return;
      await setImmediate();
      if (signal.aborted) return;
    }
    await write(this.db, () =>
      this.db.run("UPDATE transcripts SET stamp = ? WHERE name = ?", [transcript.stamp, name]),
    );
  }

  private async findTranscripts(): Promise<{ transcripts: Transcript[]; unreadable: Map<string, string> }> {
    const unreadable = new Map<string, string>();
    const transcripts = (await this.options.findFiles()).flatMap(({ client, file }) => {
      try {
        return transcriptsIn(client, file);
      } catch (error) {
        unreadable.set(file, problemOf(error));
        return [];
      }
    });
    return { transcripts, unreadable };
  }

  /** A conversation that has been in a muted place is left out whole. */
  private isMuted({ session, places }: Reading): boolean {
    if (session && this.leftOut.sessions.has(session)) return true;
    return places.some((place) => {
      const key = `${place.project} ${place.folder}`;
      const muted = this.mutedFolders.get(key) ?? this.options.isMuted(place);
      this.mutedFolders.set(key, muted);
      return muted;
    });
  }

  private progressOf(name: string): Progress | null {
    return this.db.query<Progress, [string]>("SELECT * FROM transcripts WHERE name = ?").get(name);
  }

  /** Adds turns, unless another process's sweep has taken their transcript out. Returns whether it did. */
  private append(progress: Progress, turns: Turn[]): boolean {
    if (!this.progressOf(progress.name)) return false;
    const addTurn = this.db.query(
      "INSERT INTO turns VALUES (NULL, $transcript, $path, $client, $folder, $project, $at, $role, $moment, $text)",
    );
    const addWords = this.db.query("INSERT INTO words (rowid, terms) VALUES (?, ?)");
    for (const turn of turns) {
      const { lastInsertRowid } = addTurn.run({ ...turn, transcript: progress.name });
      addWords.run(lastInsertRowid, terms(turn.text).join(" "));
    }
    this.save(progress);
    return true;
  }

  private restart(progress: Progress): void {
    this.remove(progress.name);
    this.save(progress);
  }

  private save(progress: Progress): void {
    const values = "$name, $stamp, $position, $checksum, $session, $muted, $reading, $problem";
    this.db.query(`INSERT OR REPLACE INTO transcripts VALUES (${values})`).run({ ...progress });
  }

  private remove(name: string): void {
    this.db.run("DELETE FROM words WHERE rowid IN (SELECT id FROM turns WHERE transcript = ?)", [name]);
    this.db.run("DELETE FROM turns WHERE transcript = ?", [name]);
    this.db.run("DELETE FROM transcripts WHERE name = ?", [name]);
  }
}

function unread(name: string): Progress {
  const reading = JSON.stringify(newReading());
  return { name, stamp: null, position: 0, checksum: null, session: null, muted: 0, reading, problem: null };
}

function problemOf(error: unknown): string {
  return codeOf(error) === "EACCES" ? "you may not read it" : messageOf(error);
}
