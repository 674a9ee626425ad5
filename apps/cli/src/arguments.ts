import { readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { checkInputLimits, MAX_TEXT_CHARS } from "@librarian/base/input-limits";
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
  const text = words.length === 1 && words[0] === "-" ? await readStandardInput() : words.join(" ");
  checkInputLimits({ "The text": text });
  return text;
}

/** Stops as soon as there are more bytes than the longest text has in any encoding. */
async function readStandardInput(): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of Bun.stdin.stream()) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > MAX_TEXT_CHARS * 4) {
      const limit = MAX_TEXT_CHARS.toLocaleString("en");
      throw new UserError(
        `Standard input is over the limit of ${limit} characters. Send it in parts, or import the file.`,
      );
    }
  }
  return readText(Buffer.concat(chunks));
}
