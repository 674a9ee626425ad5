const RESAMPLES = 10_000;

/** A mean and its 95% interval. */
export interface Estimate {
  mean: number;
  low: number;
  high: number;
}

/** The share of the wanted items that are among the first `k` distinct results. */
export function recallAt(k: number, results: string[], wanted: string[][]): number {
  const first = [...new Set(results)].slice(0, k);
  return wanted.filter((ids) => ids.some((id) => first.includes(id))).length / wanted.length;
}

/** The share of the evidence lines whose middle 40 characters are in a reply, spacing aside. */
export function evidenceShown(reply: string, evidence: string[]): number {
  const squeeze = (text: string): string => text.replace(/\s+/g, "");
  const shown = squeeze(reply);
  const middles = evidence.map((line) => line.slice(Math.max(0, (line.length - 40) >> 1)).slice(0, 40));
  return middles.filter((middle) => shown.includes(squeeze(middle))).length / evidence.length;
}

/** A percentile bootstrap over queries. It is seeded, so the same values give the same interval. */
export function bootstrap(values: number[]): Estimate {
  let state = 1;
  const draw = (): number => {
    state = (state * 48_271) % 2_147_483_647;
    return values[Math.floor((state / 2_147_483_647) * values.length)] as number;
  };
  const means = Float64Array.from({ length: RESAMPLES }, () => meanOf(values.map(draw))).sort();
  return { mean: meanOf(values), low: means[RESAMPLES * 0.025] as number, high: means[RESAMPLES * 0.975] as number };
}

function meanOf(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The mean of some shares and its interval, in percent. */
export function interval(values: number[]): string {
  if (values.length === 0) return "not run";
  const { mean, low, high } = bootstrap(values);
  const percent = (share: number): string => (100 * share).toFixed(1);
  return `${percent(mean)} (${percent(low)} to ${percent(high)})`;
}
