/** The text, cut to at most `size` characters with an ellipsis. */
export function clip(text: string, size: number): string {
  return text.length <= size ? text : `${text.slice(0, wholeCharacter(text, size - 1))}…`;
}

/** The text on one line, with each run of white space as one space. */
export function oneLine(text: string): string {
  return text.replace(/[\s\u0085]+/g, " ").trim();
}

/** "1 note", "2 notes". */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;
}

/** `end`, moved back by one if it would split a surrogate pair. */
export function wholeCharacter(text: string, end: number): number {
  const unit = text.charCodeAt(end - 1);
  return unit >= 0xd800 && unit <= 0xdbff ? end - 1 : end;
}
