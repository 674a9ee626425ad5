/** The day on which an instant falls in this machine's time zone: `2026-03-01`. */
export function localDay(instant: Date | string): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
