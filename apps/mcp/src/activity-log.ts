import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "@librarian/base/lock";
import { appendPrivately, privateFolder, privateRoot } from "@librarian/base/private-files";

/** `refused` is a result that starts with `Error:`, which the caller can mend. `error` is a fault or a protocol error. */
export type CallStatus = "success" | "refused" | "error" | "cancelled";

/** One MCP call. It holds no argument's value and nothing of the result but its size. */
export interface Call {
  v: 1;
  /** The correlation id. */
  id: string;
  /** When the call arrived. */
  at: string;
  client: string;
  method: string;
  tool?: string;
  transport: string;
  status: CallStatus;
  durationMs: number;
  /** The names of the arguments. */
  arguments: string[];
  /** The client's own JSON-RPC id. A notification has none. */
  requestId?: string | number;
  errorCode?: number;
  resultChars?: number;
  pid: number;
}

/** Each value must match exactly. `from` and `to` are instants, and both are included. */
export type CallFilter = Partial<Record<"id" | "client" | "method" | "tool" | "status" | "transport", string>> & {
  from?: Date;
  to?: Date;
};

export interface Rotation {
  maxBytes?: number;
  /** How many full files are kept beside the current one. */
  archives?: number;
}

/** The NDJSON log of MCP calls, which every Librarian process of one home appends to. */
export class ActivityLog {
  readonly file: string;
  private readonly folder: string;
  private readonly maxBytes: number;
  private readonly archives: number;

  /** `home` is `LIBRARIAN_HOME`. Touches nothing until the first call is logged. */
  constructor(
    private readonly home: string,
    { maxBytes = 5 * 2 ** 20, archives = 5 }: Rotation = {},
  ) {
    this.folder = join(home, "logs");
    this.file = join(this.folder, "activity.ndjson");
    this.maxBytes = maxBytes;
    this.archives = archives;
  }

  /** Appends one line in a single write, so that lines of several processes never mix. It never throws. */
  append(call: Call): void {
    const line = `${JSON.stringify(call)}\n`;
    const bytes = Buffer.byteLength(line);
    try {
      privateFolder(privateRoot(this.home), "logs");
      try {
        if (this.lacksRoom(bytes)) this.rotate(bytes);
      } finally {
        appendPrivately(this.file, line);
      }
    } catch {}
  }

  /** The calls that match, last finished first. A damaged line is passed over. */
  async *read({ from, to, ...exact }: CallFilter = {}): AsyncGenerator<Call> {
    const wanted = Object.entries(exact).filter(([, value]) => value) as [keyof typeof exact, string][];
    for (let age = 0; age <= this.archives; age++) {
      const text = await Bun.file(this.fileOfAge(age))
        .text()
        .catch(() => "");
      for (const line of text.split("\n").reverse()) {
        const call = wanted.every(([, value]) => line.includes(JSON.stringify(value))) ? toCall(line) : undefined;
        if (!call || wanted.some(([name, value]) => call[name] !== value)) continue;
        if ((!from || new Date(call.at) >= from) && (!to || new Date(call.at) <= to)) yield call;
      }
    }
  }

  private fileOfAge(age: number): string {
    return age === 0 ? this.file : join(this.folder, `activity.${age}.ndjson`);
  }

  private lacksRoom(bytes: number): boolean {
    const size = statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
    return size > 0 && size + bytes > this.maxBytes;
  }

  /** One process rotates. The others go on appending meanwhile, and their lines move with the file. */
  private rotate(bytes: number): void {
    const release = tryLock(join(this.folder, "activity.lock"));
    if (!release) return;
    try {
      if (!this.lacksRoom(bytes)) return;
      rmSync(this.fileOfAge(this.archives), { force: true });
      for (let age = this.archives - 1; age >= 0; age--) {
        if (existsSync(this.fileOfAge(age))) renameSync(this.fileOfAge(age), this.fileOfAge(age + 1));
      }
    } finally {
      release();
    }
  }
}

function toCall(line: string): Call | undefined {
  try {
    const call = line ? JSON.parse(line) : undefined;
    return typeof call?.id === "string" && Array.isArray(call.arguments) ? call : undefined;
  } catch {
    return undefined;
  }
}
