import type { Figure } from "./types.ts";

/** A slow call is repeated only for this long, but at least `MIN_SAMPLES` times. */
const SAMPLING_MS = 8000;
const MIN_SAMPLES = 3;

export function figureOf(values: number[]): Figure {
  const sorted = values.toSorted((a, b) => a - b);
  const quantile = (share: number): number => {
    const at = share * (sorted.length - 1);
    const [below = Number.NaN, above = below] = sorted.slice(Math.floor(at));
    return below + (above - below) * (at % 1);
  };
  return { median: quantile(0.5), low: quantile(0.25), high: quantile(0.75), samples: sorted.length };
}

/** What `work` gives, and how many milliseconds it took. */
export async function timed<T>(work: () => Promise<T>): Promise<[value: T, ms: number]> {
  const start = performance.now();
  const value = await work();
  return [value, performance.now() - start];
}

/** Takes `most` measurements one after another, or fewer when they are slow. */
export async function sample(most: number, measure: (serial: number) => Promise<number>): Promise<Figure> {
  const values: number[] = [];
  const deadline = performance.now() + SAMPLING_MS;
  while (values.length < most && (values.length < MIN_SAMPLES || performance.now() < deadline)) {
    values.push(await measure(values.length));
  }
  return figureOf(values);
}
