import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readSync, rmSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { namesIn, readBytes } from "@librarian/base/files";
import { STATE, statOf } from "../paths.ts";
import type { Action, ChangeHeader, Content, Edit } from "../types.ts";
import { isPayload, payloadAt } from "./payloads.ts";

/** History keeps the newest changes, up to this many and up to this age. */
const KEPT_CHANGES = 10_000;
const KEPT_DAYS = 365;
/** This many stay whatever their age. */
const ALWAYS_KEPT = 1000;
/** Records of large changes, such as books, are also kept only up to this size in all. */
const KEPT_BYTES = 2 ** 30;
export const CHANGES = `${STATE}/changes`;
const ID = /^[0-9a-z]{13}$/;

/** A committed change with the versions of its files. */
export interface ChangeRecord<Version extends Content = Content> extends ChangeHeader {
  edits: Edit<Version>[];
}

/** File content in JSON: text where it is UTF-8, base64 where it is not, or the hash of a payload. */
type Stored = string | { base64: string } | { payload: string } | null;

/** A new change id. It starts with the time, and is later than every stored id even when the clock has gone back. */
export function newChangeId(root: string): string {
  const newest = namesIn(root + CHANGES).reduce((a, b) => (b > a && ID.test(idOf(b)) ? b : a), "0");
  const time = Math.max(Date.now(), timeOf(newest) + 1);
  return time.toString(36).padStart(9, "0") + crypto.randomUUID().slice(0, 4);
}

export function actionOf({ before, after }: Edit<Content>): Action {
  if (before === null) return "create";
  return after === null ? "delete" : "update";
}

export function recordPath(id: string): string {
  return `${CHANGES}/${id}.jsonl`;
}

/** A record is a header line and then one line for each edit, so that listing history reads first lines only. */
export function printRecord({ edits, ...header }: ChangeRecord): Buffer {
  const rows = edits.map(({ path, movedFrom, sharedFrom, filedInto, before, after }) => ({
    path,
    movedFrom,
    sharedFrom,
    filedInto,
    before: toStored(before),
    after: toStored(after),
  }));
  return Buffer.concat([{ version: 2, ...header }, ...rows].map((row) => Buffer.from(`${JSON.stringify(row)}\n`)));
}

/** The headers of all changes, newest first, or of some. A missing or damaged record is passed over. */
export function* changeHeaders(root: string, ids: string[] = changeIds(root)): Generator<ChangeHeader> {
  for (const id of ids) {
    let header: ChangeHeader;
    try {
      header = toHeader(firstLine(root + recordPath(id)));
    } catch {
      continue;
    }
    yield header;
  }
}

/** Undefined for a record that is damaged. */
export function readRecordIfWhole(root: string, id: string): ChangeRecord | undefined {
  try {
    return readRecord(root, id);
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof UserError) return undefined;
    throw error;
  }
}

export function readRecord(root: string, id: string): ChangeRecord {
  const bytes = ID.test(id) ? readBytes(root + recordPath(id)) : null;
  if (!bytes) throw new UserError(`There is no change ${id}. \`librarian history\` lists the ids.`, "not-found");
  const lines: string[] = [];
  for (let start = 0, end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start)) {
    lines.push(bytes.toString("utf8", start, end));
  }
  const header = toHeader(lines[0] ?? "");
  const edits = lines.slice(1).map((line) => {
    const { before, after, ...names } = JSON.parse(line) as { path: string; before: Stored; after: Stored };
    return { ...names, before: fromStored(root, before), after: fromStored(root, after) };
  });
  if (edits.length !== header.files.length) throw new UserError(`The record of change ${id} is cut short.`);
  return { ...header, edits };
}

/**
 * Deletes records past the limits, and returns whether any of them named a payload. `checkSizes` costs a `stat` for
 * each, so set it after a large change.
 */
export function pruneHistory(root: string, now: Date, checkSizes = false): boolean {
  const ids = changeIds(root);
  // Age is counted from the last record that always stays, so a clock that jumps ahead deletes nothing.
  const reference = Math.min(now.getTime(), timeOf(ids[ALWAYS_KEPT - 1] ?? "0"));
  const oldest = reference - KEPT_DAYS * 86_400_000;
  let newerBytes = 0;
  let namedPayload = false;
  for (const [rank, id] of ids.entries()) {
    const file = root + recordPath(id);
    if (rank >= KEPT_CHANGES || newerBytes > KEPT_BYTES || timeOf(id) < oldest) {
      if (readBytes(file)?.includes('{"payload":')) namedPayload = true;
      rmSync(file, { force: true });
    } else if (checkSizes) newerBytes += statOf(file)?.size ?? 0;
  }
  return namedPayload;
}

/** The ids of the stored changes, newest first. */
export function changeIds(root: string): string[] {
  const ids = namesIn(root + CHANGES).map(idOf);
  return ids
    .filter((id) => ID.test(id))
    .sort()
    .reverse();
}

function idOf(name: string): string {
  return name.replace(/\.jsonl$/, "");
}

function timeOf(id: string): number {
  return Number.parseInt(id.slice(0, 9), 36);
}

function toHeader(line: string): ChangeHeader {
  const { version: _, ...header } = JSON.parse(line) as ChangeHeader & { version: number };
  return header;
}

function firstLine(file: string): string {
  const descriptor = openSync(file, "r");
  try {
    for (let size = 4096; ; size *= 16) {
      const buffer = Buffer.allocUnsafe(size);
      const length = readSync(descriptor, buffer, 0, size, 0);
      const end = buffer.subarray(0, length).indexOf(10);
      if (end >= 0 || length < size) return buffer.toString("utf8", 0, end >= 0 ? end : length);
    }
  } finally {
    closeSync(descriptor);
  }
}

function toStored(content: Content | null): Stored {
  if (content === null) return null;
  if (isPayload(content)) return { payload: content.hash };
  return isUtf8(content) ? Buffer.from(content).toString() : { base64: Buffer.from(content).toString("base64") };
}

function fromStored(root: string, stored: Stored): Content | null {
  if (stored === null) return null;
  if (typeof stored === "string") return Buffer.from(stored);
  return "payload" in stored ? payloadAt(root, stored.payload) : Buffer.from(stored.base64, "base64");
}
