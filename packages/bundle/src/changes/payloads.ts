import { closeSync, fsyncSync, openSync, readFileSync, readSync, renameSync, writeFileSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { readBytes, sameBytes } from "@librarian/base/files";
import { sha256 } from "@librarian/base/hash";
import { privateFile, privateFolder } from "@librarian/base/private-files";
import { STATE, statOf } from "../paths.ts";
import type { Content, Edit, Payload } from "../types.ts";

/** The versions of files in large proposals and in their history records, each named by its SHA-256. */
export const PAYLOADS = `${STATE}/payloads`;
/** From this size a file is read in pieces where it can be. Otherwise memory is collected first, or several pile up. */
export const LARGE_BYTES = 16 * 2 ** 20;

/** The payload with this hash, whether or not its file is there. */
export function payloadAt(root: string, hash: string): Payload {
  if (!/^[0-9a-f]{64}$/.test(hash)) throw new UserError("A stored version has no valid hash.", "conflict");
  const file = `${root}${PAYLOADS}/${hash}`;
  return { hash, file, length: statOf(file)?.size ?? 0 };
}

/** A file's content as it is now, or null. A large one is not loaded, and stands for itself until it is stored. */
export function contentOfFile(file: string): Content | null {
  const length = statOf(file)?.size ?? 0;
  if (length < LARGE_BYTES) return readBytes(file);
  const hasher = new Bun.CryptoHasher("sha256");
  for (const piece of piecesOf(file)) hasher.update(piece);
  return { hash: hasher.digest("hex"), file, length };
}

/** Keeps content as a payload. Hold the bundle's lock until something stored refers to it, or it may be removed. */
export function storePayload(root: string, content: Content): Payload {
  if (!isPayload(content)) return storePieces(root, [content]);
  if (content.file === payloadAt(root, content.hash).file) return content;
  const copy = storePieces(root, piecesOf(content.file));
  if (copy.hash === content.hash) return copy;
  throw new UserError(`${content.file} changed while it was read. Try again.`, "conflict");
}

/** `storePayload` for content that comes in pieces. What a failure leaves behind goes as any unused payload does. */
export function storePieces(root: string, pieces: Iterable<Uint8Array>): Payload {
  const temporary = privateFile(`${privateFolder(root, PAYLOADS)}/${crypto.randomUUID()}.tmp`);
  const hasher = new Bun.CryptoHasher("sha256");
  const descriptor = openSync(temporary, "w");
  try {
    for (const piece of pieces) {
      hasher.update(piece);
      writeFileSync(descriptor, piece);
    }
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  const hash = hasher.digest("hex");
  renameSync(temporary, `${root}${PAYLOADS}/${hash}`);
  return payloadAt(root, hash);
}

export function isPayload(content: Content | null): content is Payload {
  return content !== null && !(content instanceof Uint8Array);
}

/** The bytes of some content. Throws when a payload is missing or damaged. Hold one file's bytes at a time. */
export function loadContent(content: Content): Uint8Array {
  if (!isPayload(content)) return content;
  const bytes = readLargeFile(content.file);
  if (bytes && sha256(bytes) === content.hash) return bytes;
  throw damaged(content);
}

/** Throws when a payload is missing or damaged. */
export function checkContent(content: Content | null): void {
  if (isPayload(content) && !fileHolds(content.file, content)) throw damaged(content);
}

function damaged({ file }: Payload): UserError {
  return new UserError(`The stored version ${file} is missing or damaged. Restore it from a backup.`, "conflict");
}

/** An edit with both versions in memory. */
export function loadEdit(edit: Edit<Content>): Edit {
  return { ...edit, before: edit.before && loadContent(edit.before), after: edit.after && loadContent(edit.after) };
}

/** SHA-256 in hex. It reads no payload. */
export function hashOf(content: Content | null): string | null {
  return isPayload(content) ? content.hash : content && sha256(content);
}

export function sameContent(a: Content | null, b: Content | null): boolean {
  return isPayload(a) || isPayload(b) ? hashOf(a) === hashOf(b) : sameBytes(a, b);
}

/** Whether a file has exactly this content, or is absent for `null`. */
export function fileHolds(file: string, content: Content | null): boolean {
  return sameContent(contentOfFile(file), content);
}

/** A file's bytes in pieces, to go through any number of times. A piece is valid only until the next is taken. */
export function piecesOf(file: string): Iterable<Uint8Array> {
  if ((statOf(file)?.size ?? 0) < LARGE_BYTES) return [readFileSync(file)];
  return {
    *[Symbol.iterator](): Generator<Uint8Array> {
      const buffer = Buffer.allocUnsafe(2 ** 20);
      const descriptor = openSync(file, "r");
      try {
        for (let length = readSync(descriptor, buffer); length > 0; length = readSync(descriptor, buffer)) {
          yield buffer.subarray(0, length);
        }
      } finally {
        closeSync(descriptor);
      }
    },
  };
}

/** `readBytes` for a loop over files that may be large. */
export function readLargeFile(file: string): Buffer | null {
  if ((statOf(file)?.size ?? 0) >= LARGE_BYTES) Bun.gc(true);
  return readBytes(file);
}
