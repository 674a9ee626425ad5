import { HarnessError } from "./types.ts";

/** The longest frame, whole or in pieces. It is OMP's own limit. */
export const MAX_FRAME_SIZE = 64 * 1024 * 1024;

/** Turns pieces of text into lines. Only `\n` ends one: separators such as U+2028 may occur unescaped inside JSON. */
export function readLines(onLine: (line: string) => void): (text: string) => void {
  let unfinished = "";
  return (text) => {
    const pieces = text.split("\n");
    const last = pieces.pop() ?? "";
    for (const piece of pieces) {
      const line = unfinished + piece;
      unfinished = "";
      onLine(line);
    }
    unfinished += last;
    if (unfinished.length > MAX_FRAME_SIZE) throw oversizedFrame();
  };
}

export function oversizedFrame(): HarnessError {
  return new HarnessError("crashed", "The harness sent a message of over 64 MB. Check that it runs by itself.");
}
