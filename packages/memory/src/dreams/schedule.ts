import { parseDuration } from "@librarian/base/duration";
import type { Schedule } from "./types.ts";

const LONGEST_MS = 365 * 86_400_000;

/** Reads `DREAM_INTERVAL` and `DREAM_START_DELAY`. It never throws, so that the service can start and say what is wrong. */
export function readSchedule(settings: { DREAM_INTERVAL?: string; DREAM_START_DELAY?: string }): Schedule {
  const interval = settings.DREAM_INTERVAL?.trim() || "6h";
  const startDelay = settings.DREAM_START_DELAY?.trim() || "10m";
  const errors: string[] = [];
  const read = (name: string, text: string, shortest: string): number | null => {
    const ms = parseDuration(text) ?? Number.NaN;
    const least = parseDuration(shortest) ?? 0;
    if (ms < least) errors.push(`${name}=${text} is below the minimum, so ${shortest} is used.`);
    if (ms <= LONGEST_MS) return Math.max(ms, least);
    errors.push(
      `${name}=${text} is not a duration of up to 365d, so no dreams are scheduled. Write one like 30m or 6h.`,
    );
    return null;
  };
  const off = parseDuration(interval) === 0;
  const intervalMs = off ? null : read("DREAM_INTERVAL", interval, "5m");
  const startDelayMs = read("DREAM_START_DELAY", startDelay, "30s");
  const enabled = intervalMs !== null && startDelayMs !== null;
  return { enabled, interval, intervalMs, startDelay, startDelayMs, configurationError: errors.join(" ") || undefined };
}
