import { clip } from "@librarian/base/text";
import { split } from "../passages.ts";
import type { StoredPassage } from "../tables.ts";
import { withoutNoteLinks } from "../words.ts";

/** The length of text that a small model was trained on, in characters. It blurs longer ones. */
const WINDOW_CHARS = 500;
const NAME_CHARS = 150;

/**
 * The texts that are embedded for a passage; the nearest to a query speaks for it. Each is a window of its text under
 * its title and heading. A document's first passage also stands for its description.
 */
export function windowsOf({ title, description, heading, text }: StoredPassage): string[] {
  const under = (...parts: string[]): string => [clip(title, NAME_CHARS), ...parts].filter(Boolean).join("\n");
  const section = heading === title ? "" : clip(heading, NAME_CHARS);
  const windows = split(withoutNoteLinks(text), WINDOW_CHARS).map((window) => under(section, window.text));
  if (description) windows.push(under(clip(description, 2 * WINDOW_CHARS)));
  return windows.length > 0 ? [...new Set(windows)] : [under(section)];
}
