import { readText } from "@librarian/base/encoding";
import { InvalidArgumentError } from "commander";

/** Parses an option that is a whole number of at least `min`. */
export function wholeNumber(min: number): (value: string) => number {
  return (value) => {
    if (!/^\d{1,15}$/.test(value) || Number(value) < min)
      throw new InvalidArgumentError(`Give a whole number, ${min} or more.`);
    return Number(value);
  };
}

/** Parses an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A command's words as one text. A lone `-` reads standard input. */
export async function textOf(words: string[]): Promise<string> {
  return words.length === 1 && words[0] === "-" ? readText(await Bun.stdin.bytes()) : words.join(" ");
}
