import { join } from "node:path";
import type { ZodType } from "zod";
import { UserError } from "./errors.ts";
import { lock } from "./lock.ts";
import { privateFolder, privateRoot, readPrivately, writePrivately } from "./private-files.ts";

/** One kind of state. Each kind has a file of its own, `state/<name>.json` in the home. */
export interface StateFormat<T> {
  name: string;
  /** Starts at 1. Raise it when stored values no longer fit `schema`, and add `upgrade`. */
  version: number;
  schema: ZodType<T>;
  /** The value until something is stored. */
  empty: T;
  /** Turns a value of an earlier version into today's. */
  upgrade?(value: unknown, version: number): unknown;
}

/**
 * State that must last, such as consents, trust, budgets and what was declined. It lies outside every cache, and any
 * number of processes may use it at once. A file that is damaged, or of a later version, throws and is never replaced:
 * starting afresh would forget a "no" or a spent budget.
 */
export class StateStore<T> {
  readonly file: string;

  constructor(
    private readonly home: string,
    private readonly format: StateFormat<T>,
  ) {
    this.file = join(home, "state", `${format.name}.json`);
  }

  /** The value as it is on the disk now. Takes no lock and creates nothing. */
  read(): T {
    const { version, schema, empty, upgrade } = this.format;
    const bytes = readPrivately(this.file);
    if (!bytes) return structuredClone(empty);
    const stored = parseStored(bytes);
    if (!stored) throw this.damaged();
    if (stored.version > version)
      throw new UserError(`${this.file} was written by a later Librarian. Update this one.`);
    const value = stored.version < version && upgrade ? upgrade(stored.value, stored.version) : stored.value;
    const parsed = schema.safeParse(value);
    if (!parsed.success) throw this.damaged();
    return parsed.data;
  }

  /** Stores and returns what `change` makes of the current value. No other process changes it in between. */
  async update(change: (value: T) => T): Promise<T> {
    const { name, version, schema } = this.format;
    const folder = privateFolder(privateRoot(this.home), "state");
    const release = await lock(join(folder, `${name}.lock`));
    try {
      const value = schema.parse(change(this.read()));
      writePrivately(this.file, `${JSON.stringify({ version, value }, null, 2)}\n`);
      return value;
    } finally {
      release();
    }
  }

  private damaged(): UserError {
    return new UserError(`${this.file} is damaged. Mend it, or delete it to lose what it recorded.`);
  }
}

function parseStored(bytes: Buffer): { version: number; value: unknown } | undefined {
  try {
    const stored = JSON.parse(new TextDecoder().decode(bytes));
    return Number.isInteger(stored.version) ? stored : undefined;
  } catch {
    return undefined;
  }
}
