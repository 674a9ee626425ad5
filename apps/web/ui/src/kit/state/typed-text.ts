import { keep, keysOf, recall } from "./store.ts";

const PREFIX = "typed:";
/** Holds a text that is too large for the browser's storage, for as long as the page is open. */
const inPage = new Map<string, string>();

/**
 * Keeps text that a person has typed and not yet sent, or with `undefined` drops it. The tab has a copy of its own, so
 * that two tabs do not overwrite each other, and the browser has one that outlives the tab.
 */
export function keepTyped(key: string, text?: string): void {
  const name = PREFIX + key;
  const isOurs = recall(name) === recallTyped(key);
  if (text !== undefined || isOurs) keep(name, text);
  // Dropped first, so that an older text does not stay when there is no room for this one.
  keep(name, undefined, "sessionStorage");
  keep(name, text, "sessionStorage");
  if (text === undefined) inPage.delete(key);
  else inPage.set(key, text);
}

export function recallTyped(key: string): string | undefined {
  return inPage.get(key) ?? recall(PREFIX + key, "sessionStorage") ?? recall(PREFIX + key);
}

/** The rest of each key that starts with `start`. */
export function typedKeys(start: string): string[] {
  const stored = [...keysOf(PREFIX), ...keysOf(PREFIX, "sessionStorage")];
  const keys = [...new Set([...inPage.keys(), ...stored])];
  return keys.filter((key) => key.startsWith(start)).map((key) => key.slice(start.length));
}

/** Drops the copies that would outlive this tab. */
export function dropLastingCopies(): void {
  for (const key of keysOf(PREFIX)) keep(PREFIX + key);
}

/** Makes the browser ask before it closes the only copy of a text. */
export function guardTypedText(): void {
  addEventListener("beforeunload", (event) => {
    if ([...inPage].some(([key, text]) => recall(PREFIX + key) !== text)) event.preventDefault();
  });
}
