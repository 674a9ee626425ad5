import { sha256 } from "@librarian/base/hash";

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

/** The `skill://` address of one file of a capability. */
export function skillUri(id: string, path: string): string {
  return `skill://${id}/${path.split("/").map(encodeURIComponent).join("/")}`;
}
