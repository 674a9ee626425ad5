import { textOf } from "./field-values.ts";
import type { Fields } from "./frontmatter.ts";

/**
 * Who stands behind `pinned: true`. With no `pinned_by` it is a person. `pinned_by: agent` holds within the concept's
 * project. Any other pin is `waiting` for a person, and has no effect yet.
 */
export type Pin = "person" | "agent" | "waiting";

/** A concept's pin, if it has one. Where keys that differ only in case disagree, the pin waits. */
export function pinOf(frontmatter: Fields, project: string | undefined): Pin | undefined {
  const valuesOf = (name: string): string[] =>
    Object.entries(frontmatter).flatMap(([key, value]) =>
      key.toLowerCase() === name ? textOf(value).toLowerCase() : [],
    );
  if (!valuesOf("pinned").some((value) => /^(?:true|yes|on)$/.test(value))) return undefined;
  const pinners = valuesOf("pinned_by").filter((by) => !by.startsWith("human:"));
  if (pinners.length === 0) return "person";
  return project && pinners.every((by) => by === "agent") ? "agent" : "waiting";
}

/** The patch of frontmatter that sets a pin, or removes it. */
export function pinFields(pin: Pin | undefined): Fields {
  const pinnedBy = { person: null, agent: "agent", waiting: "unconfirmed" };
  return pin ? { pinned: true, pinned_by: pinnedBy[pin] } : { pinned: null, pinned_by: null };
}
