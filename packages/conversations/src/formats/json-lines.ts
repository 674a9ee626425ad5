import { closeSync, openSync, readSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { sha256 } from "@librarian/base/hash";
import type { Batch, Client, Entry, Transcript } from "../types.ts";
import { batchOf } from "./batch.ts";

const CHUNK_BYTES = 2 ** 18;
/** A longer record is skipped. Its images do not count. */
const MAX_RECORD_BYTES = 2 ** 23;
const CHECKED_BYTES = 1024;
const NEWLINE = 0x0a;

/** Turns one parsed line into entries. It may throw for a line of the wrong shape. */
type Format = (record: never) => Entry[];

/** A transcript with one JSON record a line. A position is the offset of a line's first byte. */
export function jsonLinesTranscript(client: Client, file: string, format: Format): Transcript {
  const { size, mtimeMs, ctimeMs, ino } = statSync(file);
  return {
    client,
    name: file,
    stamp: `${size} ${ctimeMs}`,
    modifiedMs: mtimeMs,
    checksum: (position) => `${ino} ${sha256(bytesBefore(file, position))}`,
    read: (position) => readLines(file, position, (line) => format(JSON.parse(line) as never)),
  };
}

function bytesBefore(file: string, position: number): Buffer {
  const bytes = Buffer.alloc(Math.min(CHECKED_BYTES, position));
  const descriptor = openSync(file, "r");
  try {
    readSync(descriptor, bytes, 0, bytes.length, position - bytes.length);
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

/** Reads a chunk at a time. A last line without its line break is still being written, and is left for the next run. */
async function* readLines(file: string, from: number, entriesOf: (line: string) => Entry[]): AsyncIterable<Batch> {
  await using handle = await open(file);
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let unfinished: Buffer[] = [];
  let offset = from;
  for (;;) {
    const { bytesRead } = await handle.read(buffer, 0, CHUNK_BYTES, offset);
    if (bytesRead === 0) return;
    const chunk = buffer.subarray(0, bytesRead);
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      const lines = Buffer.concat([...unfinished, chunk.subarray(0, end)])
        .toString()
        .split("\n");
      unfinished = [Buffer.from(chunk.subarray(end))];
      yield batchOf(lines.map((line) => line.trim()).filter(Boolean), offset + end, entriesOf);
    } else if (unfinished.length * CHUNK_BYTES > MAX_RECORD_BYTES) {
      // What is kept of it ends in a byte that JSON forbids, so the record is counted as skipped.
      unfinished[unfinished.length - 1] = Buffer.of(0);
    } else if (!isEncodedData(chunk)) {
      unfinished.push(Buffer.from(chunk));
    }
    offset += bytesRead;
  }
}

/** Whether a whole chunk lies inside one string and holds no words, as the middle of an image does. */
function isEncodedData(chunk: Buffer): boolean {
  return chunk.length === CHUNK_BYTES && !chunk.includes('"') && !chunk.includes("\\") && !chunk.includes(" ");
}
