import { clip } from "@librarian/base/text";
import { split } from "../passages.ts";
import type { StoredPassage } from "../tables.ts";
import { spelledOut, withoutNoteLinks } from "../words/words.ts";

/** The length of text that a small model was trained on, in characters. Longer texts get less precise vectors. */
const WINDOW_CHARS = 500;
const NAME_CHARS = 150;

/**
 * The texts that are embedded for a passage: each slice of its text, under its title and heading. A document's first
 * passage also gets its description. A passage scores as the one of these that is most similar to the query.
 */
export function textsToEmbed({ title, description, heading, text }: StoredPassage): string[] {
  const name = clip(spelledOut(title), NAME_CHARS);
  const withTitle = (...parts: string[]): string => [name, ...parts].filter(Boolean).join("\n");
  const section = heading === title ? "" : clip(heading, NAME_CHARS);
  const windows = split(withoutNoteLinks(text), WINDOW_CHARS).map((window) => withTitle(section, window.text));
  if (description) windows.push(withTitle(clip(description, 2 * WINDOW_CHARS)));
  return windows.length > 0 ? [...new Set(windows)] : [withTitle(section)];
}
