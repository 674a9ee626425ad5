import { editBytes, encode, readText } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { type Fields, instant, patchFrontmatter, printConcept, readFrontmatter, replaceBody } from "@librarian/okf";
import { FORMAT } from "./types.ts";

/** The content of a playbook, tool list or note file. A field that is undefined is removed from the file. */
export interface FileContent {
  type: string;
  server: string;
  /** For a new file only, so that a person's own title stays. */
  defaults: Fields;
  fields: Fields;
  body: string;
}

/** Who changed a file, and when. */
export interface Stamp {
  by: string;
  at: Date;
}

/** The bytes of a file. One that exists keeps its encoding, its line ends and the frontmatter that is not ours. */
export function conceptBytes(content: FileContent, stamp: Stamp, before?: Uint8Array): Uint8Array {
  const { type, server, defaults, fields, body } = content;
  const generated = { by: stamp.by, at: instant(stamp.at) };
  if (before) {
    if (Number(readFrontmatter(readText(before)).fields.format) > FORMAT) {
      throw new UserError(`The ${type} of ${server} was written by a later Librarian. Update this one to change it.`);
    }
    const patch = Object.entries({ ...fields, generated }).map(([key, value]) => [key, value ?? null]);
    return editBytes(before, (text) => replaceBody(patchFrontmatter(text, Object.fromEntries(patch)), body));
  }
  const all = Object.entries({ type, ...defaults, server, ...fields, format: FORMAT, generated });
  return encode(printConcept(Object.fromEntries(all.filter(([, value]) => value !== undefined)), body));
}

/** The file with some frontmatter fields set (null removes one) and every other byte kept. */
export function withFields(bytes: Uint8Array, fields: Fields): Uint8Array {
  return editBytes(bytes, (text) => patchFrontmatter(text, fields));
}

/** A frontmatter value as text, whatever the case of its key. */
export function textField(fields: Fields, name: string): string | undefined {
  const value = fields[name] ?? Object.entries(fields).find(([key]) => key.toLowerCase() === name)?.[1];
  return value === undefined || typeof value === "object" ? undefined : String(value);
}
