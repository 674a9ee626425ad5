import { type Dirent, readdirSync } from "node:fs";
import { isHidden } from "../paths.ts";

/** The paths of all of a bundle's Markdown files, from the disk. Links and unreadable folders are passed over. */
export function markdownFiles(root: string, folder = ""): string[] {
  let entries: Dirent[];
  try {
    entries = readdirSync(root + folder, { withFileTypes: true });
  } catch {
    return [];
  }
  return entries.flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (isHidden(entry.name)) return [];
    if (entry.isDirectory()) return markdownFiles(root, path);
    return entry.isFile() && /\.md$/i.test(path) ? [path] : [];
  });
}
