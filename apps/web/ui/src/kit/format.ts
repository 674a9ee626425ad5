const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** "850 ms", "4.2 s", "3 min 20 s". */
export function duration(ms: number): string {
  if (ms < 999.5) return `${ms < 10 ? +ms.toFixed(1) : Math.round(ms)} ms`;
  if (ms < 59_950) return `${+(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ""}`;
}

/** "12,345". */
export function count(value: number): string {
  return value.toLocaleString("en");
}

/** "512 bytes", "3.4 KB", "2.1 MB". */
export function fileSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} ${bytes === 1 ? "byte" : "bytes"}`;
  return bytes < 999_950 ? `${+(bytes / 1e3).toFixed(1)} KB` : `${+(bytes / 1e6).toFixed(1)} MB`;
}

/** "30 Jun 2026", in the browser's time zone. A date without a time is that day everywhere. */
export function day(at: string): string {
  const timeZone = at.includes("T") ? undefined : "UTC";
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return at;
  return date.toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone });
}

/** "just now", "5 minutes ago", "in 2 hours"; beyond a week, the day. */
export function ago(at: string, now = Date.now()): string {
  const minutes = (Date.parse(at) - now) / 60_000;
  const size = Math.abs(minutes);
  if (!(size < 7 * 1440) || !at.includes("T")) return day(at);
  if (size < 1) return minutes > 0.1 ? "in under a minute" : "just now";
  if (size < 59.5) return relative.format(Math.round(minutes), "minute");
  if (size < 23.5 * 60) return relative.format(Math.round(minutes / 60), "hour");
  return relative.format(Math.round(minutes / 1440), "day");
}

/** An OKF actor as a reader would say it: `human:ada` is "ada". */
export function actorName(actor: string): string {
  return actor.replace(/^(?:human|process):/, "");
}

/** A program of this installation, quoted for a shell. */
export function commandOf(installRoot: string, program: string): string {
  const path = `${installRoot}/${program}`;
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
