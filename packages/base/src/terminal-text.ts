// The one gate for text on its way to a terminal: results, errors, progress, questions and Git's subjects.

/** What a terminal would obey rather than show: controls other than a tab or a line's end, and direction overrides. */
const CONTROL = /(?!\r\n)[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** The text with each control written out, as `\u001b`. That is JSON's spelling too, so JSON keeps its meaning. */
export function forTerminal(text: string): string {
  return text.replace(CONTROL, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Like `forTerminal`, for text that must stay on one line. */
export function lineForTerminal(text: string): string {
  return forTerminal(text.replace(/(?:\r?\n|\t)+/g, " "));
}
