import { closeSync, createReadStream, openSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { HTTPException } from "hono/http-exception";

/** A temporary file for an export or an import. It has no name, so not even a kill leaves it behind. */
export class TemporaryFile {
  readonly descriptor: number;
  size = 0;
  /** It may take half of the space that is free. */
  private readonly limit: number;
  private open = true;

  constructor() {
    const { bavail, bsize } = statfsSync(tmpdir());
    this.limit = (bavail * bsize) / 2;
    const file = join(tmpdir(), `librarian-${crypto.randomUUID()}`);
    this.descriptor = openSync(file, "wx+", 0o600);
    rmSync(file);
  }

  write(part: string | Uint8Array): void {
    this.size += Buffer.byteLength(part);
    this.checkRoom(this.size);
    writeFileSync(this.descriptor, part);
  }

  /** Takes in a request's body. */
  async receive(request: Request): Promise<void> {
    this.checkRoom(Number(request.headers.get("content-length")));
    for await (const chunk of request.body ?? []) this.write(chunk);
  }

  /** The content. The stream takes the file over, and closes it when it ends or is cancelled. */
  stream(): ReadableStream {
    this.open = false;
    return Readable.toWeb(createReadStream("", { fd: this.descriptor, start: 0 })) as unknown as ReadableStream;
  }

  [Symbol.dispose](): void {
    if (this.open) closeSync(this.descriptor);
    this.open = false;
  }

  private checkRoom(bytes: number): void {
    if (bytes <= this.limit) return;
    const message = `This is over ${Math.floor(this.limit / 2 ** 20)} MiB, half of the free space in ${tmpdir()}. Set TMPDIR, or give \`librarian import\` or \`librarian export\` a file.`;
    throw new HTTPException(413, { message });
  }
}
