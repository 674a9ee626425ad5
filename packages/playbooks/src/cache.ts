import { rmSync, statSync } from "node:fs";
import { namesIn } from "@librarian/base/files";
import { sha256 } from "@librarian/base/hash";
import { writePrivately } from "@librarian/base/private-files";
import { readCached, STATE, stateFolder } from "@librarian/bundle";
import type * as z from "zod";

/**
 * JSON values by key, in a folder of the bundle's cache. It never throws: a failed read is a miss, and a failed write
 * is dropped.
 */
export class Cache {
  /** `bundle.root` is read at each use, since it can change. */
  constructor(
    private readonly bundle: { readonly root: string },
    private readonly name: string,
  ) {}

  get #folder(): string {
    return `${this.bundle.root}${STATE}/cache/${this.name}`;
  }

  /** A value that is damaged, or of another version, counts as absent. */
  read<T>(key: string, schema: z.ZodType<T>): T | undefined {
    return ignoringErrors(() =>
      schema.parse(JSON.parse(readCached(this.bundle.root, `${this.name}/${sha256(key)}.json`) ?? "")),
    );
  }

  write(key: string, value: unknown): void {
    ignoringErrors(() => {
      stateFolder(this.bundle.root, `cache/${this.name}`);
      writePrivately(this.#file(key), JSON.stringify(value));
    });
  }

  remove(key: string): void {
    ignoringErrors(() => rmSync(this.#file(key)));
  }

  /** Removes what was written longer ago than `ageMs`. */
  sweep(ageMs: number): void {
    for (const name of ignoringErrors(() => namesIn(this.#folder)) ?? []) {
      const file = `${this.#folder}/${name}`;
      ignoringErrors(() => Date.now() - statSync(file).mtimeMs > ageMs && rmSync(file));
    }
  }

  #file(key: string): string {
    return `${this.#folder}/${sha256(key)}.json`;
  }
}

function ignoringErrors<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
