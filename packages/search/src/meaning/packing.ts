/** The largest number in a byte. */
const TOP = 127;

/** Vectors of length one, end to end, at a byte a number. Each begins with a byte that gives its scale. */
export function pack(vectors: Float32Array[]): Int8Array {
  return Int8Array.from(
    vectors.flatMap((vector) => {
      const scale = Math.min(TOP, Math.ceil(Math.max(...vector.map(Math.abs)) * TOP)) || 1;
      return [scale, ...vector.map((value) => Math.round((value * TOP * TOP) / scale))];
    }),
  );
}

/** The highest cosine between a query and any of the packed vectors. */
export function nearest(packed: Int8Array, query: Float32Array): number {
  let best = -Infinity;
  for (let from = 1; from < packed.length; from += query.length + 1) {
    let sum = 0;
    for (let at = 0; at < query.length; at++) sum += (packed[from + at] as number) * (query[at] as number);
    best = Math.max(best, sum * (packed[from - 1] as number));
  }
  return best / (TOP * TOP);
}
