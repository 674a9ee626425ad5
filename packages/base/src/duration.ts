const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** `25s`, `1.5h` or `1h30m` in milliseconds; `off` and `0` are 0. Anything else, a bare `25` too, is undefined. */
export function parseDuration(text: string): number | undefined {
  const duration = text.replace(/\s+/g, "").toLowerCase();
  if (duration === "off" || duration === "0") return 0;
  const parts = [...duration.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h|d)/gy)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== duration) return undefined;
  return Math.round(parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0));
}
