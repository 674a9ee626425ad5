import { UserError } from "@librarian/base/errors";
import { clip } from "@librarian/base/text";
import { sha256 } from "./content.ts";

/** The namespace of capabilities that the user writes by hand. No source may import into it. */
export const LOCAL = "local";

/** A name as part of an id: lower case, no accents, only `a-z0-9-`, at most 64 characters. May be empty. */
export function slugOf(name: string): string {
  return name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-/, "")
    .slice(0, 64)
    .replace(/-$/, "");
}

/** Like `slugOf`, but a name with no Latin letter or digit gets a stable stand-in. */
export function usableSlug(name: string): string {
  return slugOf(name) || `skill-${sha256(name.normalize()).slice(0, 8)}`;
}

/** The public id of `<namespace>/<slug>`. A slug that already starts with its namespace does not repeat it. */
export function capabilityId(namespace: string, slug: string): string {
  const prefix = usableSlug(namespace);
  const name = usableSlug(slug);
  return prefix === LOCAL || name === prefix || name.startsWith(`${prefix}-`) ? name : `${prefix}-${name}`;
}

/** The id that a caller means by an id in any case, or by `<namespace>/<slug>`. */
export function idNamed(name: string): string {
  const [first = "", second] = name.trim().split("/");
  return second === undefined ? first.toLowerCase() : capabilityId(first, second);
}

/** The error for a name that is none of `known`. It suggests those that share a word with it. */
export function unknownCapability(name: string, known: { id: string }[]): UserError {
  const parts = slugOf(name).split("-");
  const sharedWords = (id: string) => parts.filter((part) => part.length > 2 && id.includes(part)).length;
  const near = known.map(({ id }) => id).filter(sharedWords);
  const similar = near.sort((a, b) => sharedWords(b) - sharedWords(a)).slice(0, 5);
  const hint =
    similar.length > 0 ? `Similar ids: ${similar.join(", ")}.` : "List or search the capabilities for its id.";
  return new UserError(`There is no capability "${clip(name, 200)}". ${hint}`, "not-found");
}

/** The `skill://` address of one file of a capability. */
export function skillUri(id: string, path: string): string {
  return `skill://${id}/${path.split("/").map(encodeURIComponent).join("/")}`;
}
