import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { encode, readText, withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { redact } from "@librarian/base/secrets/redact";
import { clip, oneLine } from "@librarian/base/text";
import { type Fields, printConcept } from "@librarian/okf";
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
    const whole = withEol(readText(readFileSync(file)));
    const { text, found } = keepSecrets ? { text: whole, found: [] } : redact(whole);
    if (found.length) notes.push(`Secrets were redacted in ${basename(file)} (${found.join(", ")}).`);
    for (const [path, concept] of hermesConcepts(file, text, into)) concepts.set(path, encode(concept));
  }
  const name = `Hermes's ${files.map((file) => basename(file)).join(" and ")}`;
  if (concepts.size === 0) throw new UserError(`There are no entries in ${name}, so there is nothing to import.`);
  return { name, files: [...concepts].map(([path, bytes]) => ({ path, bytes })), addsOnly: true, notes };
}

/** The path and text of a concept for each entry in one file's text. Each gets the `marks` in its frontmatter. */
export function hermesConcepts(file: string, text: string, into: string, marks: Fields = {}): [string, string][] {
  const [folder, type] = basename(file) === "USER.md" ? ["user", "Preference"] : ["memory", "Fact"];
  const entries = text.split(/^§$/m).map((part) => part.trim());
  return entries.filter(Boolean).map((entry) => {
    const title = titleOf(entry);
    const path = normalizePath(`${into}/${folder}/${fileNameOf(title, entry)}`);
    return [path, printConcept({ type, title, tags: ["hermes"], ...marks }, entry)];
  });
}

/** An entry's first line or sentence, without heading marks or a full stop. */
function titleOf(entry: string): string {
  const [opening = ""] = entry.split(/\n|(?<=[.!?])\s/, 1);
  return clip(oneLine(opening).replace(/^#+ |\.$/g, ""), 80);
}

/** The title's first words, and a hash of `identity` that tells notes with the same opening apart. */
export function fileNameOf(title: string, identity: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const slug = [...words.slice(0, 6).join("-")].slice(0, 50).join("");
  const hash = sha256(identity).slice(0, 6);
  return slug ? `${slug}-${hash}.md` : `${hash}.md`;
}
