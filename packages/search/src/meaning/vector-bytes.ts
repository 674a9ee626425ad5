/** The largest value of a signed byte. */
const MAX_BYTE = 127;

/** Stores unit vectors one after another. Each takes one byte for its scale, then one byte per dimension. */
export function packVectors(vectors: Float32Array[]): Int8Array {
  return Int8Array.from(
    vectors.flatMap((vector) => {
      const largest = Math.max(...vector.map(Math.abs));
      const scale = Math.min(MAX_BYTE, Math.ceil(largest * MAX_BYTE)) || 1;
      return [scale, ...vector.map((value) => Math.round((value * MAX_BYTE * MAX_BYTE) / scale))];
    }),
  );
}

/** The highest cosine between a query and any of the packed vectors. */
export function highestCosine(packed: Int8Array, query: Float32Array): number {
  let best = -Infinity;
  for (let from = 1; from < packed.length; from += query.length + 1) {
    let sum = 0;
    for (let at = 0; at < query.length; at++) sum += (packed[from + at] as number) * (query[at] as number);
    best = Math.max(best, sum * (packed[from - 1] as number));
  }
  return best / (MAX_BYTE * MAX_BYTE);
}
