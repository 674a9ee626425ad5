import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { encode, readText, withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { redact } from "@librarian/base/redact";
import { clip, oneLine } from "@librarian/base/text";
import { printConcept } from "@librarian/okf";
import { normalizePath } from "../paths.ts";
import type { FolderOptions } from "./from-folder.ts";
import type { ImportSource } from "./import.ts";

/** Hermes's own notes, and what it knows of its user. */
export const HERMES_FILES = ["MEMORY.md", "USER.md"];

/**
 * Hermes's memory files, whose entries are separated by a line of `§`. Each entry becomes a concept whose path and
 * bytes follow from its text alone, so a second import brings only the new ones.
 */
export function fromHermes(files: string[], { into = "/hermes", keepSecrets }: FolderOptions): ImportSource {
  const concepts = new Map<string, Uint8Array>();
  const notes: string[] = [];
  for (const file of files) {
    const [folder, type] = basename(file) === "USER.md" ? ["user", "Preference"] : ["memory", "Fact"];
    const whole = withEol(readText(readFileSync(file)));
    const { text, found } = keepSecrets ? { text: whole, found: [] } : redact(whole);
    if (found.length) notes.push(`Secrets were redacted in ${basename(file)} (${found.join(", ")}).`);
    for (const entry of text.split(/^§$/m).map((part) => part.trim())) {
      if (!entry) continue;
      const title = titleOf(entry);
      const path = normalizePath(`${into}/${folder}/${fileNameOf(title, entry)}`);
      concepts.set(path, encode(printConcept({ type, title, tags: ["hermes"] }, entry)));
    }
  }
  const name = `Hermes's ${files.map((file) => basename(file)).join(" and ")}`;
  if (concepts.size === 0) throw new UserError(`There are no entries in ${name}, so there is nothing to import.`);
  return { name, files: [...concepts].map(([path, bytes]) => ({ path, bytes })), addsOnly: true, notes };
}

/** An entry's first line or sentence, without heading marks or a full stop. */
function titleOf(entry: string): string {
  const [opening = ""] = entry.split(/\n|(?<=[.!?])\s/, 1);
  return clip(oneLine(opening).replace(/^#+ |\.$/g, ""), 80);
}

/** The title's first words, and a hash of the entry that tells entries with the same opening apart. */
function fileNameOf(title: string, entry: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const slug = [...words.slice(0, 6).join("-")].slice(0, 50).join("");
  const hash = sha256(entry).slice(0, 6);
  return slug ? `${slug}-${hash}.md` : `${hash}.md`;
}
