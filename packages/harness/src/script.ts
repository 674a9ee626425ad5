import { closeSync, openSync, readSync } from "node:fs";

const HEAD_BYTES = 16 * 1024;

/** The start of a program's file, which is all of a launcher script. */
export function scriptText(path: string): string {
  const file = openSync(path, "r");
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return head.toString("utf8", 0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

/** The program that a script's `#!` line names: a path, or a name to look for on PATH. */
export function interpreterOf(path: string): string | undefined {
  return /^#!\s*(?:\/usr\/bin\/env\s+)?(\S+)/.exec(scriptText(path))?.[1];
}
