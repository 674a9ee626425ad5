/** `repo:/src/retry.ts` names a file of the checkout that the client works in. Any other path is the personal bundle's. */
const PREFIX = "repo:";

export function isRepoPath(path: string): boolean {
  return path.startsWith(PREFIX);
}

/** `/a.md` of a checkout as `repo:/a.md`. */
export function toRepoPath(path: string): string {
  return PREFIX + path;
}

/** `repo:/a.md` as `/a.md`, the path from the checkout's root. */
export function fromRepoPath(path: string): string {
  return path.slice(PREFIX.length).replace(/^\/*/, "/");
}

/** A text with `](repo:/a.md)` as `](/a.md)`, which a team's note uses so that the link works on a Git host too. */
export function fromRepoLinks(text: string): string {
  return text.replace(/(?<=\]\(<?)repo:(?=\/)/g, "");
}
