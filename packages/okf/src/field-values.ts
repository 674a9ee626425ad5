import { oneLine } from "@librarian/base/text";
import type { Fields } from "./frontmatter.ts";

/** An instant as OKF files hold it: UTC, to the second. */
export function instant(date: Date): string {
  return date.toISOString().replace(/\.\d+Z$/, "Z");
}

/** A value that may be one item or a list of them, as a list. */
export function listOf(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

export function fieldOf(value: unknown, key: string): unknown {
  return typeof value === "object" && value !== null ? (value as Fields)[key] : undefined;
}

export function textOf(value: unknown): string {
  return value === undefined || typeof value === "object" ? "" : oneLine(String(value));
}

/**
 * The instant that a value names. Only ISO dates count: 01/02/2026 is a different day in different countries.
 * A day or a time without an offset is local.
 */
export function instantOf(value: unknown): string | undefined {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/i.exec(textOf(value)) ?? [];
  if (!day) return undefined;
  // `Date` would read 30 February as 2 March.
  if (new Date(day).getUTCDate() !== Number(day.slice(8))) return undefined;
  const date = new Date(`${day}T${time ?? "00:00"}`);
  return Number.isNaN(date.getTime()) ? undefined : instant(date);
}
