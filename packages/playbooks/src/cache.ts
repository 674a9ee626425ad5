import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { writeAtomically } from "@librarian/base/files";
import { STATE, stateFolder } from "@librarian/bundle";
import type * as z from "zod";
import { digest } from "./names.ts";

/** JSON values by key, in a folder of the bundle's cache. Nothing depends on it, so its failures are not errors. */
export class Cache {
  readonly #folder: string;

  constructor(
    private readonly root: string,
    name: string,
  ) {
    this.#folder = `${root}${STATE}/cache/${name}`;
  }

  /** A value that is damaged, or of another version, counts as absent. */
  read<T>(key: string, schema: z.ZodType<T>): T | undefined {
    return attempt(() => schema.parse(JSON.parse(readFileSync(this.#file(key), "utf8"))));
  }

  write(key: string, value: unknown): void {
    attempt(() => {
      stateFolder(this.root);
      writeAtomically(this.#file(key), JSON.stringify(value));
    });
  }

  remove(key: string): void {
    attempt(() => rmSync(this.#file(key)));
  }

  /** Removes what was written longer ago than `ageMs`. */
  sweep(ageMs: number): void {
    for (const name of attempt(() => readdirSync(this.#folder)) ?? []) {
      const file = `${this.#folder}/${name}`;
      attempt(() => Date.now() - statSync(file).mtimeMs > ageMs && rmSync(file));
    }
  }

  #file(key: string): string {
    return `${this.#folder}/${digest(key)}.json`;
  }
}

function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
