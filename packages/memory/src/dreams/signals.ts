import { sha256 } from "@librarian/base/hash";
import { clip, plural } from "@librarian/base/text";
import { type Entry, isInbox, isPlaybookOrBook, type KnowledgeBase, linksIn, linkTarget } from "@librarian/bundle";
import { isProposalEntry } from "@librarian/bundle/proposals";
import { type LogEntry, outline } from "@librarian/okf";
import { conceptAt } from "../query/citations.ts";
import { type Duplicate, type Fingerprint, findDuplicates, fingerprintOf } from "./duplicates.ts";
import { forEachYielding } from "./for-each-yielding.ts";
import type { Signal, SignalKind } from "./types.ts";

/** A concept is oversized from this many characters of body, or this many first-level headings. */
const OVERSIZED = { characters: 6000, headings: 6 };
/** An overview is worth a look after this many log entries within this many days. */
const ACTIVITY = { entries: 5, days: 30, shown: 12 };

/** What signals need from a concept's file, beyond what the index holds. */
interface Measurement extends Fingerprint {
  hash: string;
  characters: number;
  headings: number;
}

export interface Findings {
  signals: Signal[];
  /** Marks the top of the log, for the next `activitySince`. */
  logMark: string;
}

/** Finds what a dream could work on. It reads a concept once, and again only when that has changed. */
export class SignalFinder {
  private measurements = new Map<string, Measurement>();
  private compared?: { measurements: Measurement[]; duplicates: Promise<Duplicate[]> };

  constructor(private readonly kb: KnowledgeBase) {}

  /** Every signal. Activity counts when `activitySince` is given: a `logMark`, or "" for the whole log. */
  async find(activitySince?: string): Promise<Findings> {
    const { kb } = this;
    const entries = new Map((await kb.find()).map((entry) => [entry.path, entry]));
    const inventory = await kb.inventory();
    const stale = await kb.stale();
    const conflicts = new Set(inventory.conflicts);
    const isLive = ({ path, types, status, ignored }: Entry): boolean =>
      !ignored && !isInbox(path) && !isPlaybookOrBook(types) && !conflicts.has(path) && status !== "deprecated";
    const notes = new Map([...entries].filter(([, entry]) => isLive(entry)));
    const measurements = await this.measure(notes);
    const sourceHashes = await kb.withIndex((index) =>
      stale.map(({ path }) => index.citations(path).map(({ resource }) => kb.sources.hash(resource, path))),
    );

    const signals: Signal[] = [];
    const add = (kind: SignalKind, paths: string[], reason: string, detail?: unknown): void => {
      const key = sha256(JSON.stringify([kind, paths, paths.map((path) => entries.get(path)?.hash), detail]));
      signals.push({ kind, paths, reason, key: key.slice(0, 16) });
    };
    const dateOf = (path: string): string => entries.get(path)?.date ?? "";
    for (const path of inventory.inbox.toSorted((a, b) => dateOf(a).localeCompare(dateOf(b)))) {
      add("inbox", [path], `${path} has not been filed.`);
    }
    for (const { paths, overlap, by } of await this.duplicatesAmong(measurements)) {
      const part = by === "title" ? "titles and descriptions" : "texts";
      add(
        "duplicate",
        paths,
        `${paths.join(" and ")} look alike: their ${part} overlap by ${Math.round(overlap * 100)}%.`,
      );
    }
    stale.forEach(({ path, reasons }, i) => {
      if (isInbox(path)) return;
      add("stale", [path], `${path} may be stale: ${clip(reasons.join("; "), 500)}.`, [reasons, sourceHashes[i]]);
    });
    for (const [path, links] of Map.groupBy(inventory.brokenLinks, ({ from }) => from)) {
      const targets = links.map(({ target }) => target);
      const reason = `${path} has ${plural(targets.length, "broken link")}: ${clip(targets.join(", "), 400)}.`;
      add("broken-link", [path], reason, targets);
    }
    for (const path of inventory.orphans.filter((path) => notes.has(path))) {
      add("orphan", [path], `${path} has no link in or out.`);
    }
    for (const { path, characters, headings } of measurements.toSorted((a, b) => b.characters - a.characters)) {
      if (characters >= OVERSIZED.characters)
        add("oversized", [path], `${path} has ${plural(characters, "character")}.`);
      else if (headings >= OVERSIZED.headings) add("oversized", [path], `${path} has ${headings} top-level headings.`);
    }

    const log = kb.log();
    const active = activitySince === undefined ? [] : this.activity(log, activitySince, notes);
    if (active.length >= ACTIVITY.entries) {
      const paths = [...new Set(active.flat())].slice(0, ACTIVITY.shown);
      add(
        "activity",
        paths,
        `${active.length} recent changes may deserve an overview: ${clip(paths.join(", "), 1200)}.`,
      );
    }
    return { signals, logMark: log[0] ? logMarkOf(log[0]) : "" };
  }

  /**
   * The notes that each new log entry links to. A proposal's entries are left out, so that one dream does not cause
   * the next.
   */
  private activity(log: LogEntry[], since: string, notes: Map<string, Entry>): string[][] {
    const oldest = new Date(this.kb.now().getTime() - ACTIVITY.days * 86_400_000).toISOString().slice(0, 10);
    const seen = log.findIndex((entry) => logMarkOf(entry) === since);
    return log
      .slice(0, seen < 0 ? undefined : seen)
      .filter(({ date, text }) => date >= oldest && !isProposalEntry(text))
      .map(({ text }) => linksIn(text, 0).flatMap((link) => linkTarget(link, "/log.md")?.target ?? []))
      .map((paths) => paths.filter((path) => notes.has(path)))
      .filter((paths) => paths.length > 0);
  }

  /** The duplicates among these concepts. The last result is reused if none has changed. */
  private duplicatesAmong(measurements: Measurement[]): Promise<Duplicate[]> {
    const last = this.compared;
    if (
      last?.measurements.length === measurements.length &&
      last.measurements.every((measurement, i) => measurement === measurements[i])
    )
      return last.duplicates;
    this.compared = { measurements, duplicates: findDuplicates(measurements) };
    return this.compared.duplicates;
  }

  private async measure(notes: Map<string, Entry>): Promise<Measurement[]> {
    const measurements = new Map<string, Measurement>();
    await forEachYielding(notes.values(), ({ path, hash }) => {
      const known = this.measurements.get(path);
      const measurement = known?.hash === hash ? known : this.measureFile(path);
      if (measurement) measurements.set(path, measurement);
    });
    this.measurements = measurements;
    return [...measurements.values()];
  }

  private measureFile(path: string): Measurement | undefined {
    const concept = conceptAt(this.kb, path);
    if (!concept) return undefined;
    const { body, hash } = concept;
    const mayHaveMany = (body.match(/^ {0,3}(?:#\s|=)/gm)?.length ?? 0) >= OVERSIZED.headings;
    const headings = mayHaveMany ? outline(body).headings.filter(({ level }) => level === 1).length : 0;
    return { ...fingerprintOf(concept), hash, characters: body.trim().length, headings };
  }
}

function logMarkOf({ date, text }: LogEntry): string {
  return sha256(date + text).slice(0, 16);
}
